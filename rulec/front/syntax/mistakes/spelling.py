"""Mistakes of spelling: marks, characters and keywords."""

import unicodedata

from rulec.base.span import Problem
from rulec.front.diagnostics.report import closest, quoted
from rulec.front.syntax.automaton import span_of
from rulec.front.syntax.mistakes.stop import COMPARATORS, CONDITION_WORDS, Stop
from rulec.front.syntax.mistakes.wording import EXAMPLES, FOREIGN_MARKS, LOOK_ALIKES, SYNONYMS


def about_marks(stop: Stop) -> Problem | None:
    """Operators of other languages, which arrive here as one token or two."""
    for text, first, last in stop.spellings:
        span = span_of(first, last)
        for meant in FOREIGN_MARKS.get(text, ()):
            began_earlier = span.column < stop.found.column
            if meant in stop.expected or (began_earlier and _suits(stop, meant)):
                return Problem("syntax", span, f"`{text}` has no meaning here", f"write `{meant}`")
    return None


def _suits(stop: Stop, meant: str) -> bool:
    """Whether a mark fits in place of two tokens, of which the parser has taken the first."""
    if meant in ("and", "or"):
        closed = [token.kind for token in stop.ahead[1:3]]
        return (
            stop.part in ("if", "after")
            and stop.caller not in ("count", "total")
            and (closed[0] != "NAME" or closed[-1] in COMPARATORS)
        )
    return meant != "->" or stop.part in ("if", "rule", "->")


def about_characters(stop: Stop) -> Problem | None:
    found = stop.found
    if found.kind == "OPEN_QUOTE":
        quote = found.text[0]
        if quote == "'" and stop.previous.text == "''":
            return stop.here("`'` cannot be a glyph", "choose another", "bad-glyph")
        fix = f"add a {quote} before the end of the line"
        return stop.here("this quote is never closed", fix, "bad-quotes")
    if found.kind == "STRING" and "GLYPHS" in stop.expected:
        fix = f"write {quoted(found.text.replace(chr(34), chr(39)))}"
        return stop.here("a glyph stands in single quotes", fix, "bad-quotes")
    if found.kind == "GLYPHS" and "STRING" in stop.expected:
        names = {"test": "a test's name stands", "use": "a file's name stands"}
        what = names.get(stop.previous.kind, "rows stand")
        fix = f"write {quoted(found.text.replace(chr(39), chr(34)))}"
        return stop.here(f"{what} in double quotes", fix, "bad-quotes")
    if found.kind != "STRAY" or "STRING" in stop.expected or found.text == "@":
        return None
    if "GLYPHS" in stop.expected and not stop.touching(stop.previous, found):
        return stop.here("a glyph stands in single quotes", f"write `'{found.text}'`", "bad-quotes")
    found = found._replace(text=found.text[0])
    if found.text.isascii() and found.text.isprintable():
        shown = f"`{found.text}`"
    else:
        name = unicodedata.name(found.text, "a control character").lower()
        shown = f"U+{ord(found.text):04X} ({name})"
    plain = LOOK_ALIKES.get(found.text) or unicodedata.normalize("NFKC", found.text)
    fix = f"write `{plain}`" if plain.isascii() and plain != found.text else "remove it"
    if found.text == "#":
        fix = "the digits of a colour follow it with no space, and a comment starts with `//`"
    elif stop.in_picture and found.text in "?.":
        fix = "a picture is made of the names of states, and `*` stands for any state"
    elif found.text == "." and stop.previous.kind == "INTEGER":
        fix = "a range has two dots, as in `2..3`, and a decimal has digits after its point"
    return stop.here(f"{shown} has no meaning here", fix, "bad-character")


def about_the_start(stop: Stop) -> Problem | None:
    found, following = stop.found, stop.following
    if stop.read:
        return None
    if found.kind == "}":
        return stop.here("this `}` closes nothing", "remove it, or look for a missing `{` above")
    if found.text == "@" or (found.kind, following.kind) == ("x", "="):
        fix = "convert it with `rulec import`"
        return stop.here("this looks like a file of Golly's, not a rule file", fix)
    if found.text + following.text == "--" or found.kind in ("%", ";", "/"):
        marker = "--" if found.kind == "-" else found.text
        return stop.here(f"`{marker}` does not start a comment", "write `//`", "bad-comment")
    if found.text in ("async", "asynchronous", "sequential", "order", "update", "schedule"):
        fix = "give each pass its own, as in `pass walk order shuffled { rule ... }`"
        return stop.here("the order of updates is not a setting of the file", fix)
    if found.text in ("event", "events"):
        fix = "remove this line, and end a change with its name, as in `-> fire emit boom`"
        return stop.here("an event needs no declaration", fix)
    homes = {"fill": "init", "draw": "init", "given": "test", "after": "test"}
    homes |= {"within": "test", "send": "pass"}
    if home := (homes | dict.fromkeys(("if", "->", "["), "rule")).get(found.kind):
        cause = f"`{found.text}` belongs inside the braces of `{home}`"
        example = EXAMPLES["send" if home == "pass" else home]
        return stop.here(cause, f"as in `{example}`")
    first_words = "`state`, `rule`, `init`, `test`, `size` or another keyword"
    fix = f"start the line with {first_words}, or with `//` for a comment"
    keyword = {"GLYPHS": "state", "HEX_COLOUR": "state", "{": "rule", "=": "param"}.get(
        following.kind
    )
    if keyword and found.kind == "NAME":
        keyword = "class" if keyword == "param" and stop.ahead[2].kind == "NAME" else keyword
        fix = f"did you mean {quoted(f'{keyword} {found.text}')}?"
    return stop.here(f"no statement starts with {quoted(found.text)}", fix, "unknown-keyword")


def about_spelling(stop: Stop) -> Problem | None:
    """A misspelt keyword reads as a name, so the parser may stop at it or some way after it."""
    found, previous = stop.found, stop.previous
    keywords = sorted(word for word in stop.expected if word.isalpha() and word.islower())
    suspects = [(found, [word for word in keywords if stop.accepts(word, stop.following.kind)])]
    if stop.in_picture and found.kind in CONDITION_WORDS:
        suspects.append((previous, ["if"]))
    for token, candidates in suspects:
        meant = SYNONYMS.get(token.text.lower())
        meant = meant if meant in candidates else closest(token.text, candidates)
        if token.kind == "NAME" and meant:
            cause = f"{quoted(token.text)} is not a keyword"
            return Problem("unknown-keyword", token.span, cause, f"did you mean `{meant}`?")
    return None
