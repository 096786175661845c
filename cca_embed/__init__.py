"""Fast, repeatable word embeddings by Canonical Correlation Analysis."""

__version__ = "0.3.0"


# Nothing is imported until a name is wanted: the command cannot catch Ctrl-C in this file.
def __getattr__(name: str) -> object:
    from lazy_loader import attach_stub

    find, _, names = attach_stub(__name__, __file__)
    return globals().setdefault(name, names if name == "__all__" else find(name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__getattr__("__all__")})
