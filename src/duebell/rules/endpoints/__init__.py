"""An endpoint: its limits and its circuit breaker."""
