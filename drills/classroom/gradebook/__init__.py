"""Fills one column of a gradebook's export, and leaves every other cell as it was."""
