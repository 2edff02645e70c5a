"""The kinds of answer, a module each, and the reading of typed text that they share."""
