"""Measurements of a real `drills serve`, over loopback."""
