"""An occurrence: whether it may start, its call, and what follows an attempt."""
