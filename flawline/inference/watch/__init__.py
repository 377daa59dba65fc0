"""What running stations leave behind: their verdicts, figures and live status."""
