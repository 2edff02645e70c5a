"""Plants small faults, one at a time, and counts those that are stopped."""
