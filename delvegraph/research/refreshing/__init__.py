"""Holding an earlier report against its sources as they are now."""
