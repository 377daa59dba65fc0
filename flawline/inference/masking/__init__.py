"""Click to mask, and boxes to masks."""
