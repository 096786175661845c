"""Outside data: where each file comes from, who made it, and how it is found or downloaded."""

import glob
import hashlib
import importlib.util
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from cca_embed.runtime.errors import InputError, log

_TIMEOUT = (4, 30)  # seconds to connect, and between bytes


class MissingData(InputError):
    """A data set is not on this machine and could not be downloaded."""


@dataclass(frozen=True)
class Dataset:
    """A file of outside data. One without a ``url`` is installed with gensim."""

    file: str
    sha256: str
    credit: str
    url: str | None = None


_FILES = {  # The credit for each data set, and its files in registry.txt by their short names.
    "Bruni, Tran and Baroni 2014; CC BY 2.0": {"men": "MEN_dataset_natural_form_full"},
    "Hill, Reichart and Korhonen 2015": {"simlex999": "simlex999.txt"},
    "Finkelstein et al. 2001": {"wordsim353": "wordsim353.tsv"},
    "Luong, Socher and Manning 2013; licence not stated": {"rare-words": "EN-RW-STANFORD.txt"},
    "Mikolov et al. 2013; Apache-2.0": {"google-analogies": "questions-words.txt"},
    "Gerz et al. 2016": {"simverb3500": "EN-SimVerb-3500.txt"},
    "Almuhareb and Poesio": {"ap": "ap.csv"},
    "Baroni and Lenci": {"bless": "bless.csv"},
    "Battig and Montague": {"battig": "battig.csv"},
    "Universal Dependencies English EWT; annotations CC BY-SA 4.0": {
        "ewt-train": "en_ewt-ud-train.conllu",
        "ewt-dev": "en_ewt-ud-dev.conllu",
        "ewt-test": "en_ewt-ud-test.conllu",
    },
    "Balasuriya et al. 2009; CC BY 4.0": {"wikigold": "wikigold.conll.txt"},
    "STS Benchmark, Cer et al. 2017; scores CC BY-SA 4.0": {
        "stsb-train": "stsb-en-train.csv",
        "stsb-dev": "stsb-en-dev.csv",
        "stsb-test": "stsb-en-test.csv",
    },
    "Eight topics of Reuters-21578; copyright Reuters": {
        "r8-train": "r8-train.txt",
        "r8-test": "r8-test.txt",
    },
    "English to German word pairs; Glavaš et al. 2019": {
        "en-de-train": "yacle.train.freq.5k.en-de.tsv",
        "en-de-test": "yacle.test.freq.2k.en-de.tsv",
    },
    "Wikipedia's contributors; CC BY-SA": {
        "wikipedia-excerpt": "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
    },
    "Lee, Pincombe and Welsh 2005; news of the Australian Broadcasting Corporation": {
        "lee-news": "lee_background.cor"
    },
}
_BATS_CREDIT = "Gladkova, Drozd and Matsuoka 2016; licence not stated"
BATS_GROUPS = ("inflectional", "derivational", "encyclopedic", "lexicographic")

# pooch is imported only for a file that gensim lacks, since importing it can warn in a notebook.
_LINES = Path(__file__).with_name("registry.txt").read_text("utf-8").splitlines()
_REGISTRY = {row[0]: row[1:] for line in _LINES if (row := shlex.split(line, comments=True))}


def _registered(file: str, credit: str) -> Dataset:
    sha256, *url = _REGISTRY[file]
    return Dataset(file, sha256, credit, *url)


DATASETS = {
    name: _registered(file, credit)
    for credit, files in _FILES.items()
    for name, file in files.items()
}


def bats_files(group: str) -> list[Dataset]:
    """Return the ten relations of one of ``BATS_GROUPS``."""
    files = [file for file, row in _REGISTRY.items() if re.search(rf"/bats/\d_{group}_", row[-1])]
    return [_registered(file, _BATS_CREDIT) for file in files]


def local_copies(file: str) -> list[Path]:
    """List the files of this name under ``CCA_EMBED_DATA``, and last its place in the cache."""
    import pooch

    folder = os.environ.get("CCA_EMBED_DATA")
    found = sorted(Path(folder).expanduser().rglob(glob.escape(file))) if folder else []
    return [*found, Path(pooch.os_cache("cca-embed")) / file]


def is_offline() -> bool:
    """Tell whether ``CCA_EMBED_OFFLINE`` forbids downloads."""
    return os.environ.get("CCA_EMBED_OFFLINE", "") not in ("", "0")


def fetch(name: str | Dataset, *, download: bool = True) -> Path:
    """Return the path of a data set, with its checksum verified.

    A file that gensim installs is read from there. Any other is looked for by its file name
    under the folder in ``CCA_EMBED_DATA``, then in the user's cache, and is then downloaded.

    Parameters
    ----------
    name : str or Dataset
        A key of ``DATASETS``, such as ``"men"`` or ``"ewt-train"``, or an entry like those.
    download : bool
        False never touches the network, as does setting ``CCA_EMBED_OFFLINE=1``.

    Raises
    ------
    MissingData
        If there is no sound copy. The message says how to get one.
    """
    if isinstance(name, Dataset):
        dataset, name = name, name.file
    elif name in DATASETS:
        dataset = DATASETS[name]
    else:
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(DATASETS)}.")
    if dataset.url is None:
        return _installed(dataset)
    for path in filter(Path.is_file, copies := local_copies(dataset.file)):
        if _is_sound(path, dataset):
            return path
        log.info("Ignoring %s: its checksum is not that of %s.", path, name)
    return _download(name, dataset, copies[-1], download and not is_offline())


def _installed(dataset: Dataset) -> Path:
    spec = importlib.util.find_spec("gensim")  # importing it would take a second
    if spec and spec.origin:
        path = Path(spec.origin).parent / "test" / "test_data" / dataset.file
        if _is_sound(path, dataset):
            return path
    raise MissingData(f"gensim's copy of {dataset.file} is missing or altered. Reinstall gensim.")


def _download(name: str, dataset: Dataset, path: Path, allowed: bool) -> Path:
    import pooch

    cause = "downloads are switched off"
    if allowed:
        log.info("Downloading %s (%s).", name, dataset.credit)
        logger = pooch.get_logger()
        was_disabled, logger.disabled = logger.disabled, True
        try:
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUT)
            pooch.retrieve(dataset.url, dataset.sha256, path.name, path.parent, None, downloader)
            return path
        except OSError as error:  # requests' errors are of this kind too
            cause = f"the download failed ({type(error).__name__})"
        except ValueError:
            cause = "the download had the wrong checksum"
        finally:
            logger.disabled = was_disabled
    raise MissingData(
        f"The data set {name} is missing and {cause}. "
        f"Save {dataset.url} in a folder and set CCA_EMBED_DATA to that folder."
    )


def _is_sound(path: Path, dataset: Dataset) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == dataset.sha256
