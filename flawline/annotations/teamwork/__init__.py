"""Who works on which image, its review, and the count of that work."""
