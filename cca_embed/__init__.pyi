from .embeddings import DocumentVectors as DocumentVectors
from .embeddings import Embeddings as Embeddings
from .embeddings import UnseenWordWarning as UnseenWordWarning
from .models.oscca import OSCCA as OSCCA
from .models.pwe import PWE as PWE
from .models.smoothed_cca import SmoothedCCA as SmoothedCCA
from .models.tscca import TSCCA as TSCCA
from .research.baselines.glove import GloVe as GloVe
from .research.baselines.hpca import HPCA as HPCA
from .research.baselines.pca import PCA as PCA
from .research.baselines.ppmi_svd import PPMISVD as PPMISVD
from .research.baselines.random_indexing import RandomIndexing as RandomIndexing
from .research.baselines.word2vec import CBOW as CBOW
from .research.baselines.word2vec import SkipGram as SkipGram
from .research.open_questions.deep_cca import DeepCCA as DeepCCA
from .research.open_questions.exact_cca import ExactCCA as ExactCCA
from .research.open_questions.sparse_cca import SparseCCA as SparseCCA
from .runtime.errors import InputError as InputError
from .runtime.errors import InputWarning as InputWarning

__version__: str
