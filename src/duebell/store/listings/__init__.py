"""Pages of records, each read from an index and never from an offset."""
