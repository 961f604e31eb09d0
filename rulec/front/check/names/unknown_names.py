"""Names that nothing declares. Each is one mistake, however often it is used."""

from collections.abc import Iterable

from rulec.base.span import Span
from rulec.front.check.names import built_ins
from rulec.front.check.names.values import StateTable
from rulec.front.diagnostics.report import Report, listed, quoted, suggestion
from rulec.front.syntax import tree
from rulec.front.syntax.mistakes.wording import SYNONYMS

_VARIABLES = ("level", "width", "height", "x", "y", "t", *built_ins.VARIABLES)
_BUILT_IN = {
    "neighbourhood": (*built_ins.AREAS, "world"),
    "function": (*built_ins.FORMS, "count", "total", "chance", "moved", "level", "at"),
    "change": ("move", "swap", "set", "at"),
    **dict.fromkeys(("number", "condition", "value"), _VARIABLES),
}
_DECLARATIONS = {
    **dict.fromkeys(("number", "param", "value"), "param {} = 1"),
    "state": "state {} white",
    "class": "class {}",
    "condition": "let {} = x > 0",
    "function": "let {}(n) = 2 * n",
    "field or layer": "field {} in 0..100",
    "property or field": "property {} = 0",
}


class UnknownNames:
    def __init__(self, report: Report, states: StateTable) -> None:
        self.suppressed: set[str] = set()  # names that a broken statement may have declared
        self.nameless = 0  # broken declarations whose name is missing
        self._report, self._states = report, states
        self._found: dict[tuple[str, str], tuple[str, str, set[Span]]] = {}

    def __len__(self) -> int:
        return len(self._found)

    def share(self, other: "UnknownNames") -> None:
        """Collects names in `other`, which then reports them."""
        self._found = other._found

    def note(
        self, name: tree.Name, namespace: str, kind: str, known: Iterable[str], fix: str = ""
    ) -> None:
        if (namespace, name.text) not in self._found:
            if kind == "state" and not self._states:
                return  # that the file has no states is already reported
            if len(self._found) > 1000:
                self.report()  # this raises TooManyErrors
            fix = fix or self._likely_fix(name.text, kind, [*known, *_BUILT_IN.get(kind, ())])
            cause = f"no {kind} is named {quoted(name.text)}"
            self._found[namespace, name.text] = cause, fix, set()
        self._found[namespace, name.text][2].add(name.span)

    def report(self) -> None:
        most_used_first = sorted(self._found.values(), key=lambda entry: -len(entry[2]))
        for cause, fix, spans in most_used_first[self.nameless :]:
            first, *others = sorted(spans)
            others = [span for span in others if span.source == first.source]
            lines = [str(line) for line in sorted({s.line for s in others} - {first.line})]
            if lines:
                shown = listed(lines if len(lines) < 6 else [*lines[:4], "others"], "and")
                cause += f" (also used on line{'s' * (len(lines) > 1)} {shown})"
            self._report.error("unknown-name", first, cause, fix)

    def _likely_fix(self, name: str, kind: str, known: list[str]) -> str:
        states = self._states
        if kind == "state":
            if name in states.glyphs:
                state = states[states.glyphs[name]].name
                return f"glyphs are for quoted rows; did you mean {quoted(state)}?"
            if name in ("own", "self", "same"):
                return "the own cell's state is `at(0, 0)`"
            if name.lower() in ("_", "any", "anything"):
                return "any state is written `*`"
            if name.lower() in ("empty", "nothing", "none") and not suggestion(name, known):
                return f"the empty state is the first one declared, {quoted(states[0].name)}"
        if kind in ("function", "change", "number", "condition", "value"):
            if name in built_ins.GUESSES:
                return built_ins.GUESSES[name]
            if (meant := SYNONYMS.get(name)) and meant in known:
                return f"did you mean {quoted(meant)}?"
        if close := suggestion(name, known[-300:]):
            return close
        if kind in _DECLARATIONS:
            return f"declare it, as in {quoted(_DECLARATIONS[kind].format(name))}"
        return f"choose from {listed([quoted(n) for n in known[:8]], 'or')}" if known else ""
