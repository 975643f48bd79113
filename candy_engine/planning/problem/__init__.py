"""The planning problem: maximum capture facility location, with a budget and capped supply.

Choose the decisions, `x[j]` in {0, 1}, that maximise the gain `V(x) - V(0)`, where

    V(x)       = m * sum over c, k, t of min(s[t] * need[c, k], K[c, k]) - sum of f[j] * x[j]
    need[c, k] = sum over points i of category k, and open outlets o that c supplies,
                 of D[i] * (U[i] / W[i]) * (u[i, o] / S[i])
    u[i, o]    = a[i, o] ** (1 / λ)
    S[i]       = sum over open outlets o of u[i, o]
    U[i]       = S[i] ** λ
    W[i]       = R[i] + U[i]

subject to these constraints. Each has the file of its name in `constraints/`.

    (1) budget          sum of b[j] * x[j] <= budget
    (2) max_picks       sum of x[j] <= max_picks
    (3) max_stores      sum of x[j] over the sites of a format <= its limit
    (4) require         x[j] = 1 for a required site
    (5) exclude         x[j] = 0 for an excluded site
    (6) min_spacing_km  x[j] + x[h] <= 1 for two sites that are too close, and x[j] = 0 for a
                        site that is too close to an existing store
    (7) max_store_loss  r[e](x) >= (1 - max_store_loss) * r[e](0) for each existing store e
    (8) min_gain        the picks that are not required have an order in which each adds at
                        least min_gain to V
    (9) territories     x[j] = 0 for each site j in a territory of an owner other than its own

    Symbol   Meaning                                                In the code
    j, h     Decisions. Each opens one candidate site               Decisions
    o        Outlets: the existing stores, and sites with x[j] = 1  Incidence
    i        Demand points: one zone's demand for one category      Incidence
    c, k, t  Distribution centers, categories, weeks of the year
    D[i]     Demand, in dollars a year                              Incidence.demand
    a[i, o]  Pull, as model/choice.py defines it. It is 0 out of    Incidence.outlet_pull
             reach, and where o does not carry the category
    λ        1 - substitution                                       Incidence.substitution
    u[i, o]  Power: what adds up among our own stores               Incidence.outlet_power
    U[i]     The pull of the chain as a whole                       State.chain_pull
    R[i]     The pull of competitors and of the outside option      Incidence.other_pull
    W[i]     Total pull                                             State.total_pull
    K[c, k]  Capacity, in dollars a week                            Incidence.capacity
    s[t]     A week's share of the year; 1/52 for `revenue`         Objective.calendar
    m, f[j]  Margin and yearly cost; 1 and 0 except for `profit`    Objective
    b[j]     The cost of opening                                    Decisions.cost
    r[e]     A store's revenue: what it captures, rationed by the caps in an average week

The share is a nested choice: the chain takes `U / W` of a point, and a store `u / S` of that. At
`substitution` 0 it is `a / W`, which is Huff's model [1]. Without caps, `V` is concave in the power
that a plan adds, and submodular in its sites [2], and outer-approximation cuts bound it [3].
With caps it need not be submodular, because a new store can move demand between centers.

References:
    [1] Huff's model of 1964, as the manual of the R package centralplaces states it.
        https://rdrr.io/cran/centralplaces/man/huff.html
    [2] Dam, Ta and Mai, "Submodularity and Local Search Approaches for Maximum Capture Problems
        under Generalized Extreme Value Models". arXiv:2102.05754
    [3] Pham, Dam, Duong, Mai and Hà, "Competitive Facility Location under Random Utilities and
        Routing Constraints". arXiv:2403.04264
"""
