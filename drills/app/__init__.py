"""The use cases. The terminal and the Python API both call them, and they neither print nor prompt."""
