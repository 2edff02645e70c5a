"""A class on a server: its links, its exams, and what its practice shows."""
