"""Label formats. `reading.read_dataset` and `writing.write_dataset` are the ways in and out."""
