"""From a message to tasks."""
