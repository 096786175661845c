import typing

from .cca import CCA as CCA
from .centred import centred_svd as centred_svd
from .dense import inverse_sqrt as inverse_sqrt
from .operators import as_operator as as_operator
from .svd import SVD as SVD
from .svd import randomized_svd as randomized_svd
from .svd import range_finder as range_finder

def __getattr__(name: str) -> typing.Any: ...
