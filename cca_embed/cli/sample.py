"""``cca-embed sample``"""

import sys


def sample() -> None:
    """Print the embedded sample: half a million words of Wikipedia and news, to try things on.

    \b
    cca-embed sample > sample.txt
    """
    from cca_embed.datasets import sample_corpus

    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in sample_corpus())
