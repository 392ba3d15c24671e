"""From a switch's NVUE tree, or a host's settings, to what Linux and FRR are told."""
