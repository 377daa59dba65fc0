"""Running a station on the line: images in, verdicts out. docs/line.md is its manual."""
