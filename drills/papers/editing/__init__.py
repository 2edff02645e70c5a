"""Vetting a paper that has been made, and changing one of its questions."""
