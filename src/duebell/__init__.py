"""Duebell: a self-hosted scheduler that makes signed HTTP calls on time."""
