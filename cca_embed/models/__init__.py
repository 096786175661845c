"""The estimators of the core: the default, OSCCA, TSCCA and PWE.

``base.py`` leads from a corpus to a model's ``_train``, and the model's file goes on from there.
"""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
