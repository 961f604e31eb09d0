"""Render docs/gallery.md and its pictures from the bundled rulesets. Run by `make gallery`."""

import subprocess
import sys
from pathlib import Path

from rulec import ir
from rulec.base.files import bundled_rulesets, replacing
from rulec.front.pipeline import compile_source
from rulec.tools.page.setup import description

DOCS = Path(__file__).parent
PICTURES = DOCS / "gallery"

# By section: each picture's file, named for its ruleset, and the flags of `rulec run` that make it.
SECTIONS = {
    "Falling sand": {
        "sandbox.gif": "--from 40 --every 16 -m 45 --fps 10 --scale 1",
        "alchemy.gif": "--from 0 --every 15 -m 45 --fps 8 --scale 2",
        "sand.webp": "--from 0 --every 2 -m 50 --scale 4",
        "hourglass.gif": "--from 0 --every 20 -m 70 --fps 12 --scale 3",
        "fire.webp": "--from 100 -m 14 --fps 15 --scale 3",
        "confetti.webp": "--from 200 -m 30 --scale 3",
    },
    "Classic automata": {
        "life.gif": "--init gosper_gun --size 64x40 --edges infinite --from 120 -m 30 --scale 6",
        "brians-brain.webp": "--from 40 -m 36 --fps 12 --scale 2",
        "wireworld.gif": "--from 72 -m 36 --fps 10 --scale 7",
        "turmite.gif": "--every 150 -m 73 --scale 4",
        "elementary.png": "--from 127 -m 1 --scale 2",
        "sierpinski.png": "--from 127 -m 1 --scale 2",
        "cyclic.webp": "--from 600 -m 12 --fps 12 --scale 2",
        "sandpile.png": "--from 3000 -m 1 --scale 4",
        "caves.png": "--from 30 -m 1 --scale 3",
        "dungeon.png": "--from 400 -m 1 --scale 8",
    },
    "Models": {
        "gray-scott.gif": "--size 192x128 --from 5000 -m 1 --scale 2",
        "lenia.gif": "--size 80x48 --from 0 --every 6 -m 22 --fps 10 --scale 4",
        "wildfire.gif": "--size 192x128 --from 0 --every 6 -m 24 --fps 8 --scale 2",
        "lattice-gas.gif": "--size 192x144 --from 45 -m 1 --scale 2",
        "vortex.png": "--from 6000 -m 1 --scale 2",
        "contact.png": "--init outbreak -D lambda=2 --from 380 -m 1 --scale 3",
        "dilemma.png": "--from 179 -m 1 --scale 3",
        "sugarscape.png": "--from 200 -m 1 --scale 7",
        "schelling.png": "--from 300 -m 1 --scale 3",
        "clusters.png": "-D p=0.58 -m 1 --scale 3",
        "forest-fire.png": "--from 25 -m 1 --scale 2",
        "epidemic.gif": "--every 5 -m 60 --fps 12 --scale 2",
        "wator.png": "--from 240 -m 1 --scale 3",
        "potts.png": "--from 300 -m 1 --scale 2",
        "aggregation.png": "--from 1100 -m 1 --scale 2",
        "snowflake.webp": "--from 320 -m 1 --scale 2",
        "highway.png": "--size 240x1 --spacetime --from 100 -m 150 --scale 2",
        "ants.png": "--from 330 -m 1 --scale 4",
        "crowd.png": "--from 600 -m 1 --scale 3",
        "daisyworld.webp": "--size 128x96 --from 0 --every 70 -m 33 --fps 5 --scale 3",
    },
}
# Rulesets that get no entry, because the one that they are listed under teaches the same better.
RELATIVES = {
    "potts": "ising",
    "highway": "traffic",
    "wator": "predator-prey",
    "turmite": "langtons-ant",
    "clusters": "percolation",
}
HERO = "--from 40 --every 8 -m 170 --fps 20 --scale 4"

INTRODUCTION = """\
# Gallery

<!-- Written by `make gallery` from rulesets/ and docs/make_gallery.py. Edit those instead. -->

These rulesets come with rulec, and every command takes their names in place of a file:
`rulec play alchemy`. `--init` picks a scene (the first is the default) and `-D` sets a param.
Each file is commented and carries its own tests, so it is a good start for one of your own.
[From a question to a figure](modelling.ipynb) shows how to study a model.
"""


def arguments(rules: str, flags: str, picture: str) -> list[str]:
    return ["run", rules, *flags.split(), "-s", "1", "-o", picture]


def spelt(param: ir.Param) -> str:
    scale, unit = (100, "%") if param.kind == "percentage" else (1, "")
    return f"`{param.name} = {float(param.value * scale):g}{unit}`"


def link(name: str) -> str:
    return f"[{name}.rules](../rulesets/{name}.rules)"


def entry(picture: str, flags: str) -> str:
    name = Path(picture).stem
    text = bundled_rulesets()[name].read_text("utf-8")
    program = compile_source(text)
    lists = {
        "File": [link(name)],
        "Scenes": [f"`{scene.name}`" for scene in program.scenes if scene.name],
        "Params": [spelt(param) for param in program.params],
    }
    if name in RELATIVES:
        lists["With states alone"] = [link(RELATIVES[name])]
    paragraphs = [
        f"### {name}",
        description(text),
        f"![{name}](gallery/{picture})",
        " ".join(f"{title}: {', '.join(items)}." for title, items in lists.items() if items),
        f"```sh\nrulec {' '.join(arguments(name, flags, picture))}\n```",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def page() -> str:
    contents, entries = [], []
    for title, pictures in SECTIONS.items():
        names = [Path(picture).stem for picture in pictures]
        contents.append(f"- {title}: {', '.join(f'[{name}](#{name})' for name in names)}\n")
        entries += [f"## {title}\n", *(entry(*picture) for picture in pictures.items())]
    return "\n".join([INTRODUCTION, "".join(contents), *entries])


def render(rules: str, flags: str, picture: str) -> None:
    command = [sys.executable, "-m", "rulec", *arguments(rules, flags, picture)]
    done = subprocess.run(command, cwd=PICTURES, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    print(f"{picture:20} {(PICTURES / picture).stat().st_size / 1000:4.0f} kB")


def main(names: list[str]) -> None:
    """With names, only those rulesets' pictures are rendered anew."""
    if not names or "hero" in names:
        render("hero.rules", HERO, "hero.gif")
    for pictures in SECTIONS.values():
        for picture, flags in pictures.items():
            if not names or Path(picture).stem in names:
                render(Path(picture).stem, flags, picture)
    with replacing(DOCS / "gallery.md") as draft:
        draft.write_text(page(), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
