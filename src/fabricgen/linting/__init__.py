"""Judges one Site. Rules read effective values, never the intent and never a raw tree."""
