"""What OpenSM is told about a subnet, and the codes that it takes."""
