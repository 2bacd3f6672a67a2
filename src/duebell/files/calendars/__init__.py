"""The formats that a calendar's dates are imported from."""
