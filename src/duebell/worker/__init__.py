"""The loops that plan, call, record, rescue and prune."""
