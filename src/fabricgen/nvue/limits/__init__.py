"""What the schema allows, and NVUE, FRR or ifupdown2 behind it does not take."""
