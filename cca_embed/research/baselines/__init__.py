"""The competitors of chapter 8."""
