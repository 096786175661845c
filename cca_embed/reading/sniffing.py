"""Telling from a file's first bytes that it is not text."""

import re

from cca_embed.runtime.errors import InputError

VECTORS = "a file of word vectors"
TAR = "a tar archive"

_EXTRACT = "Extract its text first."
_OTHER = "Name a text, table or document."
_DECIMAL = rb"(?:-?\d+\.\d+(?:e[-+]?\d+)?|-?\de-\d+|-?0)"
_VECTOR_FORMS = [  # in which # is a number
    rb"(?:\d+ \d+\r?\n)?(?:(?:\S+(?: #){2,}+ ?\r?\n){2}|\S+(?: #){100})",  # word2vec's, GloVe's
    rb"(?:\d+ \d+\r?\n)?(?:\S+ #\n){2,50}+(?:\Z|(?=\S+ #\n))",  # the same in one dimension
    rb"(?:#(?:\t#)*+\r?\n){2,50}+(?:\Z|(?=#\s))|(?:#\t){100}",  # the Embedding Projector's
    rb"\d+ \d+\n\S+ .{0,400}?[\0-\x08\x0e-\x1a]",  # word2vec's binary
]

# Formats that can pass for text, and those with a fix of their own. puremagic names the others.
_SIGNATURES = {
    "a PDF": (rb"\s*%PDF-\d", "Extract its text first, for example with pdftotext."),
    "a PostScript file": (rb"%!PS", _EXTRACT),
    "an RTF document": (rb"\{\\rtf\d", "Save it as .docx or plain text."),
    "a NumPy archive (a model or counts)": (rb"PK\x03\x04.{26}[^\0]{1,100}?\.npy", _OTHER),
    "a NumPy array": (rb"\x93NUMPY", _OTHER),
    TAR: (rb".{257}ustar(?:\x0000|  \0)", "Unpack it and name the file inside."),
    "a 7z or RAR archive": (rb"7z\xbc\xaf|Rar!\x1a", "Unpack it and name the folder."),
    "compressed twice over": (rb"\x1f\x8b\x08", "Unpack it first."),
    "compressed with LZ4": (rb"\x04\x22\x4d\x18", "Unpack it first, or pipe it in."),
    "an SQLite database": (rb"SQLite format 3\0", "Export it as JSON Lines or CSV."),
    "a Git LFS pointer": (rb"version https://git-lfs", "Run git lfs pull."),
    "an image": (
        rb"\x89PNG|\xff\xd8\xff|P[1-6]\s+(?:#[^\n]*\n)?\d+ \d+\s+\d+\s"
        rb"|\s*(?:<[?!][^>]*>\s*){0,5}<svg\b",
        _OTHER,
    ),
    "a pickle": (
        rb"\x80[\x02-\x05]|\((?:[ld]p\d+\n|[SV][^\n]*\np\d+\n)|[\]}]q[\0\x01]"
        rb"|c[\w.]+\n\w+\n(?:p\d+\n|q\0)|V[^\n]*\np0\n\.\Z",
        _OTHER,
    ),
    VECTORS: (b"|".join(_VECTOR_FORMS).replace(b"#", _DECIMAL), _OTHER),
    "a terminal's output with colour codes": (
        rb"[^\0]{0,4000}?\x1b\[[\d;]+m",
        "Remove them first, for example with ansifilter.",
    ),
}
_PATTERNS = {kind: re.compile(pattern, re.DOTALL) for kind, (pattern, _) in _SIGNATURES.items()}
_CONTROL_CODES = bytes([*range(0x08), *range(0x0E, 0x1A)])
_MAX_CONTROL_SHARE = 0.02
_SAMPLE_BYTES = 2**16


class NoText(InputError):
    """A file without the text that was asked for. In a folder or an archive, it is skipped.

    Attributes
    ----------
    cause : str
        Why, in words that follow "Skipped FILE:".
    """

    cause = "it holds no text"

    def because(self, cause: str) -> "NoText":
        """This error, with its ``cause``."""
        self.cause = cause
        return self


class NotText(NoText):
    """A file that holds something else."""


def kind_of(head: bytes) -> str | None:
    """Say what a file is, if it is one of the kinds that are known not to be text."""
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.match(head)), None)


def is_tar(head: bytes) -> bool:
    """Tell whether a file starts as a tar archive does."""
    return bool(_PATTERNS[TAR].match(head))


def not_text(name: str, kind: str, fix: str = _OTHER) -> NoText:
    """Build the error for a file of another kind."""
    return NotText(f"{name} is not text: it is {kind}. {fix}").because(f"it is {kind}")


def check_signature(head: bytes, name: str, but: str | None = None) -> None:
    """Refuse the formats that are known not to be text, saying which it is."""
    if (kind := kind_of(head)) and kind != but:
        raise not_text(name, kind, _SIGNATURES[kind][1])


def is_binary(head: bytes) -> bool:
    """Tell whether there are more than a few control codes, as there are in random bytes."""
    count = len(head) - len(head.translate(None, _CONTROL_CODES))
    return count > max(1, _MAX_CONTROL_SHARE * len(head))


def describe_binary(head: bytes) -> str | None:
    """Name the binary format that starts like this. A signature of two bytes may be chance."""
    import puremagic

    try:
        matches = puremagic.magic_string(head)
    except (puremagic.PureError, ValueError):
        return None
    return next((match.name for match in matches if len(match.byte_match) > 2), None)


def check_not_binary(start: bytes, name: str, codec: str = "utf-8") -> None:
    """Refuse a file whose first bytes are no text in this encoding."""
    text = start[:_SAMPLE_BYTES].decode(codec, "replace")
    # An array of small numbers passes for UTF-16 without a byte order mark, but has no spaces.
    is_array = codec.endswith(("-le", "-be")) and len(text) > 100 and not {" ", "\n"} & {*text}
    if is_array or is_binary(text.encode(errors="replace")):
        kind = describe_binary(start)
        cause = f"it holds binary data ({kind})" if kind else "it holds binary data"
        fix = _OTHER if kind else "If it is text in a rare encoding, name that with `encoding`."
        raise NotText(f"{name} is not text: {cause}. {fix}").because(cause)
