"""Models of weighted tokens, whose covariances are true ones."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from cca_embed.models.base import DefaultDimension, EmbeddingModel
from cca_embed.models.budget import square_bytes
from cca_embed.models.inputs import Data
from cca_embed.research.open_questions.token_views import WEIGHTINGS, TokenViews, views_bytes
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.text.tokens import Tokens

MAX_WINDOW = 5  # Σcc has (2h)² blocks


@dataclass(eq=False, repr=False)
class WeightedModel(EmbeddingModel):
    """A model that relates each token to the words at each position around it.

    Square roots of counts would make Σcc indefinite, so these models weight the tokens instead.
    They need the text itself, and a budget that holds it and its sparse covariances.

    Parameters
    ----------
    weighting : {"balanced", "uniform"}
        ``"balanced"`` divides a token by the mean count of the pairs that it forms with its
        contexts. That keeps set phrases from taking the leading dimensions.
        ``"uniform"`` gives raw counts.
    ridge : float
        Added to the diagonals of Σww and Σcc, which are sums of the weights.
    """

    _allowed: ClassVar[Allowed] = {
        "window": Between(1, MAX_WINDOW),
        "weighting": WEIGHTINGS,
        "ridge": Between(0, 10**6),
    }

    n_components: int = DefaultDimension(50)
    _: KW_ONLY
    weighting: str = "balanced"
    ridge: float = 30.0

    def _views_bytes(self, corpus: Data, size: int) -> int:
        squares = square_bytes(3 * self.n_components, 3 * size)
        return views_bytes(corpus.frequencies, size, self.window) + squares

    def _views(self, tokens: Tokens) -> TokenViews:
        return TokenViews.of(tokens, self._vocabulary_size(tokens), self.window, self.weighting)
