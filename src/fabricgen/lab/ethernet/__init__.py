"""What the lab boots for an Ethernet fabric, and what it expects of it."""
