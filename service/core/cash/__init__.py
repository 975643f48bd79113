"""The terms, results and wording of cash flows, which sites, scenarios and plans share."""
