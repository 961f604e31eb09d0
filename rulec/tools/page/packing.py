"""Packing the page's source files and a built world into one HTML file."""

import base64
import hashlib
import html
import json
import re
from importlib.resources import files

from rulec.api.launch import Launch
from rulec.backends.wasm.vectors import LANES
from rulec.tools.building.contents import Contents
from rulec.tools.building.javascript import HOST, definition
from rulec.tools.building.outputs import scripts
from rulec.tools.page.setup import setup, title

_WORLD = "page/web/world.mjs"  # which the page imports, and a build supplies


def page_text(launch: Launch, editor: str | None = None) -> str:
    """`editor` is the address at which the same rules open in the playground."""
    contents = Contents(launch, LANES)
    built, seen = f"const built = {definition(contents)};", {_WORLD}
    script = "\n".join([*scripts(HOST, seen), built, *scripts("page/web/main.js", seen)])
    style = _source("controls.css") + _source("page.css")
    # The browser itself then refuses any other script, and every request.
    policy = (
        f"default-src 'none'; script-src {_digest(script)} 'wasm-unsafe-eval'; "
        f"style-src {_digest(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    described = setup(launch, contents.blueprint.plan) | {"editor": editor}
    data = json.dumps(described, separators=(",", ":")).replace("<", "\\u003c")
    parts = {
        "<title>rulec</title>": (
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
            f"<title>{html.escape(title(launch))}</title>"
        ),
        '<link rel="stylesheet" href="controls.css">\n': "",
        '<link rel="stylesheet" href="page.css">': f"<style>{style}</style>",
        '<script type="module" src="main.js"></script>': (
            f'<script type="application/json" id="setup">{data}</script>\n'
            f'<script type="module">{script}</script>'
        ),
    }
    # In one pass, so that nothing that was put in is searched again.
    return re.sub("|".join(map(re.escape, parts)), lambda m: parts[m[0]], _source("page.html"))


def _source(name: str) -> str:
    return (files("rulec.tools.page") / "web" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
