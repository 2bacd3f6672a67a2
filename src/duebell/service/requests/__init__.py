"""What every use case starts from: the caller, validation and paging."""
