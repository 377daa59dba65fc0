"""From clicks or a box to a mask: by a threshold, or by SAM."""
