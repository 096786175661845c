"""The base of the default model, until that moves to ``CountModel``."""

from dataclasses import dataclass

from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.inputs import count_words
from cca_embed.models.run import Local, Run
from cca_embed.models.stages.counting import count_roots


@dataclass(eq=False, repr=False, kw_only=True)
class FactorModel(CountModel):
    """A count model whose ``_train`` does its own counting."""

    oversampling: int = 50
    power_iterations: int = 5

    def _fit(self, corpus, seed, started, release=False):
        self._check_memory(corpus)
        fitted = self._train(corpus, Run(seed, None, 0, None, Local(), uses_up=release))
        self.embeddings_ = self._label(corpus, fitted, seed)
        self.timings_ = {"scanning": 0.0, "reduction": 0.0}

    def _count(self, corpus, run, roots=False):
        count = count_roots if roots else count_words
        return count(corpus, self._context(), self.min_count, self.max_vocab)

    def _embeddings(self, counts, vectors, **parts):
        return Fitted(vectors, **parts)
