"""English word lists for the ``light`` and ``heavy`` schemes, and for phrases."""

_FUNCTION_WORDS = {
    "determiners": "a an the this that these those all any both each either every few many more "
    "most much neither no other own same some such",
    "pronouns": "i me my mine myself we us our ours ourselves you your yours yourself yourselves "
    "he him his himself she her hers herself it its itself they them their theirs themselves "
    "what which who whom whose",
    "auxiliaries": "am is are was were be been being have has had having do does did doing done "
    "can cannot could might must shall should will would",
    "prepositions": "about above after against among at before below between by down during for "
    "from in into of off on onto out over through to under until up upon with within without",
    "conjunctions": "although and as because but if nor or since so than though unless whether "
    "while",
    "adverbs": "again further here how just not now once only then there too very when where why",
    "clitics": "d ll m re s t ve",
}
STOP_WORDS = frozenset(" ".join(_FUNCTION_WORDS.values()).split())
"""Closed-class words only. Longer published lists also drop content words such as "fire"."""

_CONNECTORS = "a against an and at by for from in of on s the to with without"
CONNECTORS = frozenset(_CONNECTORS.split())
"""The stop words that a phrase may have inside it. The ``s`` is that of "people's republic"."""

_OTHER_FUNCTION_WORDS = (
    "across along already also another around despite even ever however may never often per "
    "several still therefore throughout thus toward towards us via yet"
)
_CONTRACTIONS = [
    *(f"{word}'{verb}" for word in STOP_WORDS for verb in ("s", "re", "ve", "ll", "d", "m")),
    *(f"{verb}n't" for verb in f"{_FUNCTION_WORDS['auxiliaries']} ai ca sha wo need".split()),
    "let's",
]
GRAMMATICAL_WORDS = STOP_WORDS.union(_OTHER_FUNCTION_WORDS.split(), _CONTRACTIONS)
"""Words that neither start nor end a phrase."""

_ABBREVIATIONS = {
    "titles": "mr mrs ms messrs dr prof rev fr hon sen rep gov pres gen col maj capt lt sgt cpl "
    "adm cmdr supt insp det st sr jr",
    "places and firms": "mt ft ave blvd rd dept univ inc corp co ltd bros",
    "references": "vs cf ca approx est fig figs eq vol vols pp ch sec op al nos",
    "months": "jan feb apr jun jul aug sep sept oct nov dec",
}
ABBREVIATIONS = frozenset(" ".join(_ABBREVIATIONS.values()).split())
"""Words whose full stop does not end a sentence."""
