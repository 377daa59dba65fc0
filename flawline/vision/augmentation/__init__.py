"""Random changes to training images: `steps` describes them, `apply` makes them."""
