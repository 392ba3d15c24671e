"""Hardware facts, read from the data files beside this module."""
