"""Cables: from the files that list them, or else from the addresses at their ends."""
