"""The shapes of answers, and how records become them."""
