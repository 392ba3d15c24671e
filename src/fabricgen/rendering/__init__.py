"""Turns a Site into files."""
