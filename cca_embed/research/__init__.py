"""The methods that the book compares the core with. Nothing in the core imports them."""
