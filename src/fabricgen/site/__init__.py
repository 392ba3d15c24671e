"""The Site: what every device is told, and the cables between them."""
