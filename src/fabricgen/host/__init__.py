"""What a host is told: its interfaces, its NICs' settings, and what those come to."""
