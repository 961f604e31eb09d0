"""Runs the benchmarks named, or all of them, and prints a Markdown table."""

import sys
from importlib import import_module

from benchmarks.harness import PeerMissing, Result, figure, span

NAMES = (
    "release",
    "sand",
    "models",
    "turns",
    "regions",
    "life",
    "golly_rules",
    "hashlife",
    "cliffs",
    "scaling",
    "calls",
    "startup",
    "editing",
    "files",
    "drawing",
    "built",
    "games",
    "play",
    "page",
    "playground",
    "sandbox",
)
ON_REQUEST = ("sweep",)  # which takes five minutes by itself


def row(result: Result) -> str:
    target = f"{'≤' if result.at_most else '≥'} {result.target:g}{result.unit}"
    best = f"{figure(result.value)}{result.unit}{'' if result.met else ', **missed**'}"
    rounds = span(result.rounds, result.unit) if result.rounds else ""
    return f"| {result.work} | {result.ours} | {result.peer} | {best} | {rounds} | {target} |"


def main(names: list[str]) -> int:
    known = NAMES + ON_REQUEST
    if strangers := set(names) - set(known):
        sys.exit(f"no benchmark is named {min(strangers)}; choose from {', '.join(known)}")
    print("| Work | rulec | Compared with | Best | Range | Target |\n|---|---|---|---|---|---|")
    complete = True
    for name in names or NAMES:
        try:
            for result in import_module(f"benchmarks.{name}").measure():
                print(row(result), flush=True)
                complete &= result.met
        except PeerMissing as error:
            print(f"{name} was not measured: {error}", file=sys.stderr)
            complete = False
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
