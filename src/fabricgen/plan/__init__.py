"""Sizing, cabling and allocation: from an intent to every device, cable and number."""
