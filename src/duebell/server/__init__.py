"""A running node: its options, the order of start and stop, and its connections and logs."""
