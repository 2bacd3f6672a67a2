"""`duebell endpoints`."""
