"""Plans an InfiniBand subnet."""
