"""From pixels to marks."""
