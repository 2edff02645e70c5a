"""A finished question, and the marking of answers to it."""
