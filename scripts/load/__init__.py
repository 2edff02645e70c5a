"""A class against a real `drills serve`, over loopback."""
