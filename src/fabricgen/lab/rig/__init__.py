"""What runs inside the lab's namespaces or its guest, where only the standard library is."""
