import gzip
import unicodedata

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.evaluation.downstream import load_tasks
from cca_embed.evaluation.downstream.conll import read_entities, read_treebank
from cca_embed.evaluation.downstream.sentences import Sentence
from cca_embed.evaluation.downstream.trees import is_tree
from cca_embed.runtime.errors import InputError

TREEBANK = """\
# sent_id = 1
# text = Our café isn't open
1|Our|our|PRON|PRP$|_|2|nmod:poss|_|_
2|café|café|NOUN|NN|_|5|nsubj|_|_
3-4|isn't|_|_|_|_|_|_|_|_
3|is|be|AUX|VBZ|_|5|cop|_|_
4|n't|not|PART|RB|_|5|advmod|_|_
5|open|open|ADJ|JJ|_|0|root|_|_
5.1|today|today|NOUN|NN|_|_|_|5:obl|_

1|#|#|SYM|NN|_|0|root|_|_
2|_|_|PUNCT|NFP|_|1|punct|_|_
3|"|"|PUNCT|''|_|1|punct|_|_

""".replace("|", "\t")

ENTITIES = """\
-DOCSTART- -X- -X- O

United NNP B-NP B-ORG
Nations NNP I-NP I-ORG
café NN I-NP O

# SYM O O
1 CD B-NP O

-DOCSTART- -X- -X- O

Geneva NNP B-NP B-LOC
"""

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "no final newline": lambda text: text.rstrip().encode(),
    "extra blank lines": lambda text: ("\n" + text.replace("\n\n", "\n \n\t\t\n")).encode(),
    "trailing space": lambda text: text.replace("\n", " \n").encode(),
    "aligned with spaces": lambda text: text.replace(" ", "  ").replace("\t", "   ").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
}


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    path = tmp_path_factory.mktemp("conll") / "file.txt"

    def write(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_conllu_is_read_as_the_conllu_library_reads_it(write):
    expected = []
    for sentence in conllu.parse(TREEBANK):
        words = [word for word in sentence if isinstance(word["id"], int)]
        rows = [(w["form"], w["upos"], w["head"], w["deprel"].split(":")[0]) for w in words]
        expected.append(Sentence(*zip(*rows, strict=True)))
    assert read_treebank(write(TREEBANK)) == expected


def test_conll_x_with_fine_tags_only_several_roots_and_a_spaced_word(write):
    text = "1\tNew York\t_\t_\tNNP\t_\t0\tROOT\n2\t.\t_\t_\t.\t_\t0\t_\n"
    assert read_treebank(write(text)) == [
        Sentence(("New York", "."), ("NNP", "."), (0, 0), ("ROOT", "_"))
    ]


def test_conll_2003(write):
    assert read_entities(write(ENTITIES)) == [
        Sentence(("United", "Nations", "café"), ("B-ORG", "I-ORG", "O"), document=1),
        Sentence(("#", "1"), ("O", "O"), document=1),
        Sentence(("Geneva",), ("B-LOC",), document=2),
    ]


def test_numbered_words_comments_and_bilou(write):
    text = "# text = Oslo Town Hall\n1\tOslo\tU-LOC\n2\tTown\tB-ORG\n3\tHall\tL-ORG\n"
    assert read_entities(write(text)) == [
        Sentence(("Oslo", "Town", "Hall"), ("S-LOC", "B-ORG", "E-ORG"))
    ]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(("read", "text"), [(read_treebank, TREEBANK), (read_entities, ENTITIES)])
def test_the_way_a_file_was_saved_changes_nothing(write, read, text, way):
    expected = read(write(text))
    assert read(write(SAVED[way](text))) == expected


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_treebank, ENTITIES, "line 1: expected the 10 columns"),
        (read_treebank, TREEBANK.replace("\t0\troot", "\t2\troot"), "line 3: .* cycle"),
        (read_treebank, TREEBANK[: TREEBANK.index("5\topen")], "line 3: .* cut short"),
        (read_treebank, TREEBANK.replace("\n\n", "\n"), "line 10: expected word number 6"),
        (read_treebank, TREEBANK.replace("\t5\tcop", "\t_\t_"), "line 6: the head"),
        (read_treebank, TREEBANK.replace("AUX\tVBZ", "_\t_"), "line 6: .* missing"),
        (read_treebank, "1 Go _ VERB _ _ 0 _ _ _\n", "no relations"),
        (read_treebank, "# only a comment\n", "no sentences"),
        (read_entities, TREEBANK, "line 3: expected a word"),
        (read_entities, ENTITIES.replace("I-ORG", "ORG"), "line 4: expected a word"),
        (read_entities, "New York B-LOC\nis O\n", "line 2: there are 2 columns"),
        (read_entities, "", "no sentences"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(write, read, text, message):
    with pytest.raises(InputError, match=f"file.txt.*{message}"):
        read(write(text))


def test_a_legacy_encoding_can_be_named(write):
    path = write("Москва B-LOC\n".encode("koi8-r"))
    (task,) = load_tasks(entities=(path, path), encoding="koi8-r")
    assert task.folds[0][1] == [Sentence(("Москва",), ("B-LOC",))]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        read_treebank(tmp_path / "absent")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, len(TREEBANK)), st.integers(0, 4), st.text("019_-.#O \t\n²", max_size=3))
def test_a_damaged_file_gives_sound_sentences_or_an_input_error(write, start, cut, patch):
    for read, text in ((read_treebank, TREEBANK), (read_entities, ENTITIES)):
        at = start % len(text)
        try:
            sentences = read(write(text[:at] + patch + text[at + cut :]))
        except InputError:
            continue
        for sentence in sentences:
            assert all(sentence.words) and len(sentence.words) == len(sentence.tags)
            assert is_tree(sentence.heads)
