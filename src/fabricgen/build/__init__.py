"""Makes a Site from a Plan, with the overrides merged in."""
