"""Fixed changes before a model sees an image: `steps` describes them, `apply` makes them."""
