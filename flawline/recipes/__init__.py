"""Each recipe's settings, defaults and presets as plain data."""
