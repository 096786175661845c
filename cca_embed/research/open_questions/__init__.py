"""Exact, sparse and deep CCA: the models of chapters 14 to 16."""
