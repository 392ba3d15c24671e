"""The steps from OpenSM's files to subnets."""
