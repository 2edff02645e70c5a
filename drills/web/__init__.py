"""The browser front end. Like the terminal, it shows and asks, and decides nothing."""
