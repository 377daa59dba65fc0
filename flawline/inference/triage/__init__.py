"""Which images deserve a person's time first: those to label next, and those whose labels look wrong."""
