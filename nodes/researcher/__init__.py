"""The nodes of one researcher: search, rank, read, verify, and reflect until the task is done."""
