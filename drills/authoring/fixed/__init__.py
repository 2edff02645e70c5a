"""Questions that their author wrote whole, key and all, in TOML."""
