"""Compares two Sites, and orders the rollout of what differs."""
