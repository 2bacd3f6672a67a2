"""A schedule: its definition, its plan, and the controls on it."""
