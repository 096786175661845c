from .covariances import Covariances as Covariances
from .iterative import iterative_cca as iterative_cca
from .neural import neural_cca as neural_cca
from .penalized import penalized_cca as penalized_cca
from .trace_norm import total_correlation as total_correlation
