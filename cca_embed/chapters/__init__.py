"""What the book's chapters share, so that their code runs wherever the package is installed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
