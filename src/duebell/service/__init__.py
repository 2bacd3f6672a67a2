"""Use cases, shared by the API and the dashboard: check the caller, read, decide with the rules, write."""
