"""All SQL. The store gives atomicity and leaves policy to the rules, so both databases behave alike."""
