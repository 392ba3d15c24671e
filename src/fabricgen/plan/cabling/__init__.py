"""The `cabling` of a fabric: cables that are not where the planner would put them."""
