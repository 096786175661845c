"""The steps that only the default model takes. ``smoothed_cca.py`` puts them in order."""
