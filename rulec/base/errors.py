"""The error that every mistake of a user becomes, and the way to quote their text in it."""

from collections.abc import Iterable


class RulecError(Exception):
    """Bad input. The message names the place and the cause, and is shown without a traceback."""

    def render(self, colour: bool) -> str:
        return f"error: {printable(str(self))}"


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that it cannot command a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def unknown(kind: str, name: str, known: Iterable[str]) -> RulecError:
    """The error for a name that is none of `known`, with the likeliest fix."""
    from difflib import get_close_matches

    names = list(known)
    if close := get_close_matches(name, names, n=1):
        hint = f"did you mean `{close[0]}`?"
    elif names:
        hint = "choose from " + ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    else:
        hint = "there is none to choose from"
    return RulecError(f"no {kind} is named `{name}`; {hint}")


def require_extra(extra: str, *modules: str, feature: str = "") -> None:
    from importlib.util import find_spec

    for module in modules:
        if find_spec(module) is None:
            raise RulecError(
                f"{feature or extra + 's'} need `{module}`, which comes with the extra `{extra}`; "
                f'in a checkout of rulec, run: pip install ".[{extra}]"'
            )
