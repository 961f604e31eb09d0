"""The manual's tutorial as steps: one for each section that has something to try."""

import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

_FILE = re.compile(r"rules (file|append)=(\S+)")
# What to do here, in place of a command in a terminal.
_INSTEAD = {
    "rulec test": "In the playground, press <b>Test</b>.",
    "rulec explain": "In the playground, take the tool <b>Why</b> and click a cell.",
    "rulec run": "In the playground the world is running already.",
    "rulec play": "In the playground the world is running already.",
}


def steps(text: str) -> list[dict[str, Any]]:
    """Each has a title, its HTML, and its `blocks` of rules, which buttons name by number."""
    markdown, found = MarkdownIt("commonmark", {"html": False}), []
    files: dict[str, str] = {}
    for section in re.split(r"(?m)^## ", text)[1:]:
        title, _, body = section.partition("\n")
        blocks: list[dict[str, Any]] = []
        tokens = markdown.parse(body)
        for token in tokens:
            if token.type == "fence":
                token.type, token.content = "html_block", _fenced(token, files, blocks)
            # The other pages and the pictures of the manual are not on the site.
            left_out = ("image", "link_open", "link_close")
            token.children = [each for each in token.children or () if each.type not in left_out]
        if blocks or "rulec explain" in body:
            html = markdown.renderer.render(tokens, markdown.options, {})
            found.append({"title": title, "html": html, "blocks": blocks})
    return found


def _fenced(token: Token, files: dict[str, str], blocks: list[dict[str, Any]]) -> str:
    text, code = token.content, f"<pre>{escape(token.content)}</pre>"
    if not (named := _FILE.match(token.info)):
        hint = next((hint for command, hint in _INSTEAD.items() if command in text), None)
        return f'<p class="instead">{hint}</p>' if hint else code
    appends, file = named[1] == "append", named[2]
    before = files[file] if appends else None
    files[file] = text if before is None else f"{before}\n{text}"
    blocks.append({"file": file, "text": text, "before": before})
    label = f"{'Add this to' if appends else 'Put this in'} {escape(file)}"
    return f'{code}<button type="button" class="main" value="{len(blocks) - 1}">{label}</button>'
