"""What to do when the database's clock leaps ahead or goes back."""
