"""The planner that Spectrum-X and InfiniBand share: rail-optimised fat trees."""
