"""`duebell listen`."""
