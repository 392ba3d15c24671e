"""Compares what was collected from live devices with what the intent builds."""
