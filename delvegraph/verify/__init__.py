"""Whether sources support a sentence."""
