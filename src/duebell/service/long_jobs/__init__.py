"""Use cases of the jobs that report their results, and of the workers that pull them."""
