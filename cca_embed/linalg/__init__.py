"""Threaded products, randomized SVD and CCA. Nothing here knows about words."""

from importlib import import_module

from lazy_loader import attach_stub

_find, _, _own = attach_stub(__name__, __file__)
# These solvers serve only the research models, so their code is kept beside those.
_SOLVERS = ["Covariances", "iterative_cca", "neural_cca", "penalized_cca", "total_correlation"]
__all__ = sorted([*_own, *_SOLVERS])


def __getattr__(name: str) -> object:
    if name in _SOLVERS:
        return getattr(import_module("cca_embed.research.solvers"), name)
    return _find(name)


def __dir__() -> list[str]:
    return __all__
