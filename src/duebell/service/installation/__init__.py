"""Use cases for what all nodes share: joining, the clock and tzdata."""
