"""Measurements, and the making of the files that are kept in step with the templates."""
