"""Runs the other packages in order, for the command line and for the Python API."""
