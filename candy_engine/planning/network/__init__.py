"""The network problem: open, close, move and add capacity, each in one of several years.

It extends the problem of `planning/problem`, whose symbols these are. An *item* is a site, a store
that may close, or a capacity option. Decision `x[j, y]` takes item `j` in year `y`.

A *stage* `g` is the network with the openings up to one year and the other items up to another.
`analysis/cash_terms.py` says how stages make up the years of an NPV; any other objective has one
stage. With `V[g]` the value of what a stage ships, the plan maximises

    sum over stages g of (V[g](x) - V[g](0)) - sum of charge[j, y] * x[j, y]

where a closed store's power leaves `S[i]`, and an option that is bought adds to `K[c, k]`.
Constraints (2) to (9) hold as before, over all years together, and so do these:

    (1)  budget        sum over j of b[j, y] * x[j, y] <= the budget of year y
    (10) once          sum over y of x[j, y] <= 1
    (11) closures      min_closures <= the number of closures <= max_closures
    (12) after closing a site that is too close to a store opens no sooner than that store closes
    (13) moves         a site beside a weak store that closes opens with that store's weakness

Stores and capacity are complements, and a closure raises what its neighbours sell, so gains are
neither monotone nor submodular. The method is branch and cut:

    items.py, moves.py   what can be decided
    rules.py             the linear constraints, and which of them conflict
    stages.py            the exact value of each stage
    schedule.py          a plan under construction
    search.py            finds and improves plans; enumeration.py tries all of a few
    cuts.py              linear upper bounds on capture, where stores both open and close
    loss_cuts.py         the same for what one store keeps
    relaxation.py        the linear program, from each stage_rows.py, solved by sifting.py
    branching.py         the tree, which feeds the search and gives the bound
"""
