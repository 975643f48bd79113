"""Site selection. `problem/` states it, `search/` finds a plan and `bounds/` proves its gap."""
