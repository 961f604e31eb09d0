"""Build the gallery and the playground as a static site: `make_site.py FOLDER [RULESET...]`."""

import shutil
import sys
from html import escape
from pathlib import Path

from make_gallery import PICTURES, SECTIONS

from rulec.api.launch import Launch
from rulec.base.errors import RulecError
from rulec.base.files import bundled_rulesets, replacing
from rulec.tools.page.packing import page_text
from rulec.tools.page.setup import description
from rulec.tools.playground.site import build_playground

DOCS = Path(__file__).parent
INDEX = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>rulec gallery</title>
<style>
:root { color-scheme: dark; background: #0b0c10; color: #e9ebf2; font: 15px/1.4 system-ui; }
body { max-width: 1200px; margin: auto; padding: 16px; }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); gap: 16px; }
a { overflow: hidden; border-radius: 12px; background: #191b23; color: inherit; }
a { text-decoration: none; }
a:hover, a:focus-visible { outline: 2px solid #7db0ff; }
img { display: block; width: 100%; aspect-ratio: 16 / 10; object-fit: cover; }
a > h3, a > p { margin: 10px 14px; }
#playground { display: inline-block; padding: 10px 16px; background: #34589f; }
p { color: #a3a8ba; }
</style>
<h1>rulec gallery</h1>
<p>Choose a world, and paint in it. Each is one rule file, which Edit lets you change.</p>
<a id="playground" href="playground/index.html">Write your own in the playground</a>
"""


def build(name: str, folder: Path) -> None:
    page = page_text(Launch.open(name), editor=f"playground/index.html#example={name}")
    with replacing(folder / f"{name}.html") as draft:
        draft.write_text(page, "utf-8")


def card(picture: str) -> str:
    name = Path(picture).stem
    about = description(bundled_rulesets()[name].read_text("utf-8")).split("\n\n")[0]
    return (
        f'<a href="{name}.html"><img src="{picture}" alt="" loading="lazy">'
        f"<h3>{name}</h3><p>{escape(about.replace('`', ''))}</p></a>\n"
    )


def main(folder: Path, names: list[str]) -> None:
    known = {Path(picture).stem for pictures in SECTIONS.values() for picture in pictures}
    if strangers := set(names) - known:
        sys.exit(f"the gallery has no `{min(strangers)}`; choose from {', '.join(sorted(known))}")
    folder.mkdir(parents=True, exist_ok=True)
    index = INDEX
    for title, pictures in SECTIONS.items():
        chosen = [picture for picture in pictures if Path(picture).stem in (names or known)]
        for picture in chosen:
            build(Path(picture).stem, folder)
            shutil.copy(PICTURES / picture, folder)
        if chosen:
            index += f"<h2>{title}</h2>\n<section>\n{''.join(map(card, chosen))}</section>\n"
    tutorial = (DOCS / "tutorial.md").read_text("utf-8")
    ready = names or bundled_rulesets()
    build_playground(folder / "playground", tutorial, DOCS.parent / "build", ready)
    with replacing(folder / "index.html") as draft:
        draft.write_text(index, "utf-8")
    print(f"Open {folder / 'index.html'}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2:])
    except RulecError as error:
        sys.exit(f"error: {error}")
