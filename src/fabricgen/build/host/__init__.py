"""Builds a host's interfaces and NIC settings."""
