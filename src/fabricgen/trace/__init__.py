"""Follows a packet from one host to another, through the Site."""
