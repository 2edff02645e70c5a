"""Simulated scans of answer sheets, and a measure of how well they are read. No code is shared with the reader."""
