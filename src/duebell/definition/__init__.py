"""What a user may ask of a schedule, said once. Pure.

`field`, `settings` and `fields` load no library, since the command line reads them at every start.
"""
