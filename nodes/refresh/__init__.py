"""The nodes of a refresh: read the sources again, look for new ones, revise the report, and publish it."""
