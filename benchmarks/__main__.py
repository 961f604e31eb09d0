"""Runs the benchmarks named, or all of them, and prints a Markdown table."""

import sys
from importlib import import_module

from benchmarks.harness import PeerMissing, Result

NAMES = ("life", "sand", "golly_rules", "hashlife", "scaling", "startup", "files", "play", "sweep")


def row(result: Result) -> str:
    def figure(value: float) -> str:
        return f"{value:,.0f}{result.unit}" if value >= 100 else f"{value:.3g}{result.unit}"

    target = f"{'≤' if result.at_most else '≥'} {figure(result.target)}"
    measured = figure(result.value) if result.met else f"{figure(result.value)}, **missed**"
    return f"| {result.work} | {result.ours} | {result.peer} | {measured} | {target} |"


def main(names: list[str]) -> int:
    if strangers := set(names) - set(NAMES):
        sys.exit(f"no benchmark is named {min(strangers)}; choose from {', '.join(NAMES)}")
    print("| Work | rulec | Compared with | Result | Target |\n|---|---|---|---|---|")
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
