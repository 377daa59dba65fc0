"""Images, shapes, formats, metrics and model folders. Knows neither Django nor torch."""
