"""A compiler and linter for the networks of GPU clusters."""
