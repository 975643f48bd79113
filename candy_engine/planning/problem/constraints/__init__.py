"""One file for each constraint. `base.py` has the interface."""
