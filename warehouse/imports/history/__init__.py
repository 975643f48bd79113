"""A file of sales by store and period, which may have millions of rows."""
