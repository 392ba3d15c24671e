"""Real OpenSM on a simulated subnet."""
