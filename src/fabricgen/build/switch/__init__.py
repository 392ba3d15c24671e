"""Builds a switch's NVUE tree in the canonical dialect, one feature per module."""
