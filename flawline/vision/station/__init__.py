"""A station: from the images of a part to its verdict. Only `inspector`, `overlay` and what they use load OpenCV."""
