"""CCA for any two views, by iteration, by the lasso and by neural networks.

Their public names are in ``cca_embed.linalg``, beside the exact ``CCA``.
"""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
