"""Whole databases: backups, and copying to PostgreSQL."""
