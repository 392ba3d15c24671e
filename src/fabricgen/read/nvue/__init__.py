"""NVUE configurations, in either form and of any 5.x release."""
