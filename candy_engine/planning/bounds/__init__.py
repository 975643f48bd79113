"""Upper bounds on what any plan of openings gains. Each step tightens the one before it.

cuts.py                      linear bounds on what new stores capture at a demand point
lagrangian.py                their best weighted sum, with prices.py and fractional_plan.py
crowding.py                  what that sum overrates pairs of stores by
semidefinite.py, regions.py  a linear bound on those pairs, for each region
relaxation.py                the linear program, over the sites that are left
tree.py, branching.py        branch and bound on it
proof.py                     how much of each an effort allows
"""
