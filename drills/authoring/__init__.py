"""The template interface, and the way from givens to a finished question."""
