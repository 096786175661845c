"""A word's kinds of use, and their shares in each group or period."""
