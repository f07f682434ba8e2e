"""From sources to verified findings."""
