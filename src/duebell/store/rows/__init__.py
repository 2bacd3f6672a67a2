"""Reading and writing whole sets of rows."""
