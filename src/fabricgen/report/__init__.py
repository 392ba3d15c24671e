"""One HTML page that shows a Site to those who review it, and to those who cable it."""
