"""Boots a Site on real FRR and real OpenSM, and tests it."""
