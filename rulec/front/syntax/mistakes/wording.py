"""The vocabulary of syntax errors: what people write by habit, and what they should."""

from rulec.front.syntax.tokens import RESERVED

EXAMPLES = {
    "use": 'use "powders.rules"',
    "let": "let crowd = count(alive)",
    "property": "property density = 0",
    "field": "field heat in 0..1000 = 20",
    "layer": "layer elevation in 0.0..9000.0",
    "measure": "measure energy = total(heat)",
    "shade": "shade metal by heat in 0..900: gray red white",
    "send": "pass conduct { send heat to (1, 0) rotate: heat / 8 }",
    "within": "within 100 total(fire) == 0",
    "size": "size 160 x 120",
    "edges": "edges wall stone",
    "conflicts": "conflicts exclusive",
    "grid": "grid hex",
    "param": "param density = 35%",
    "state": "state sand 's' #e2c275",
    "class": "class liquid = water | oil",
    "neighbourhood": "neighbourhood sides = (-1, 0) (1, 0)",
    "neighborhood": "neighborhood sides = (-1, 0) (1, 0)",
    "conserve": "conserve sand, water | ice",
    "forbid": 'forbid solid & liquid: "choose one class"',
    "rule": "rule fall { [sand] -> move (0, 1) }",
    "pass": "pass gravity { rule ... }",
    "repeat": "pass spread repeat 4 { rule ... }",
    "init": "init { fill 30% sand }",
    "fill": "fill 30% sand if y < 10",
    "draw": 'draw at (3, 4) ".s."',
    "test": 'test "sand falls" { given "s" "." after 1 "." "s" }',
    "given": 'given ".s."',
    "after": "after 1 total(sand) == 1",
    "if": "if count(alive) in 2..3",
}

# Words that are nothing like the keyword that they are written for.
SYNONYMS = {
    word: keyword
    for keyword, words in {
        "init": "scene start setup",
        "param": "const var parameter define",
        "use": "import include require load from",
        "let": "def fn func function",
        "property": "attribute attr",
        "state": "material element",
        "size": "world",
        "grid": "lattice topology",
        "class": "group",
        "edges": "boundary border borders",
        "if": "when where",
        "chance": "prob probability",
        "count": "neighbours neighbors",
        "after": "expect then",
        "mirror": "symmetric reflect",
        "move": "go",
    }.items()
    for word in words.split()
}

# Marks of other languages, each with what it may be meant as.
FOREIGN_MARKS = {
    "===": ("==",),
    "!==": ("!=",),
    "=>": (">=", "->"),
    "-->": ("->",),
    "=<": ("<=",),
    "<>": ("!=",),
    "&&": ("and", "&"),
    "||": ("or", "|"),
    "...": ("..",),
    ":=": ("=",),
    "==": ("=",),
    "=": ("==", "->"),
    ":": ("=",),
    ">": ("->",),
    "!": ("not",),
    "~": ("!", "not"),
    "&": ("and",),
    "|": ("or",),
    "not": ("!",),
}

LOOK_ALIKES = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("→⟶⇒➔", "->"),
    **dict.fromkeys("‘’`´", "'"),
    **dict.fromkeys("“”„", '"'),
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "×": "x",
    "…": "..",
}

# Operators only continue what is already complete, so they are not worth suggesting.
_CONTINUATIONS = frozenset(
    {"+", "-", "*", "/", "%", "|", "&", "==", "!=", "<", "<=", ">", ">=", "in", "not", "and", "or"}
)
_WORDS = {"NAME": "a name", "INTEGER": "a number", "STRING": "a row in double quotes"}


def wanted(expected: set[str], previous: str) -> list[str]:
    """The things that can come next, in a few words."""
    if "stay" in expected:
        return ["a state", "`move`", "`swap`", "`set`", "`stay`"]
    if "count" in expected:
        condition = previous in ("if", "and", "or", "not") or "STRING" in expected
        return ["rows"] * ("STRING" in expected) + ["a condition" if condition else "a number"]
    if "INDEXED_NAME" in expected and previous != "state":
        return ["a state"] + [f"`{mark}`" for mark in ("if", "->") if mark in expected]
    if previous == "NAME":
        expected = expected - {"("}  # any name might be that of a function
    marks = sorted(expected - _CONTINUATIONS, key=lambda kind: (kind not in RESERVED, kind))
    named = [_WORDS[kind] for kind in marks if kind in _WORDS]
    return named + [f"`{kind}`" for kind in marks if not kind.isupper()]
