"""The answer sheet that can be scanned. Its printer and its reader both work from the plan here."""
