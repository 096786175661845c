from cca_embed.research.baselines.word2vec import LONGEST_LINE, Word2VecModel  # noqa: F401
