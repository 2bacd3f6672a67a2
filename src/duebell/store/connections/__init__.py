"""Connections and transactions on each database, and the threads that use them."""
