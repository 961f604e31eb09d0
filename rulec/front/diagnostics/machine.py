"""Diagnostics for programs: JSON, GitHub's workflow commands, and SARIF 2.1.0."""

import json
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from rulec.base.errors import printable
from rulec.front.diagnostics.codes import SUMMARIES
from rulec.front.diagnostics.record import Diagnostic
from rulec.version import __version__

_FIELDS = ("file", "line", "column", "end_line", "end_column", "severity", "code", "message")
_IN_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_DATA | {":": "%3A", ",": "%2C"}


def as_json(diagnostics: Sequence[Diagnostic]) -> str:
    objects = [{field: getattr(found, field) for field in _FIELDS} for found in diagnostics]
    return json.dumps(objects, indent=2) + "\n"


def as_github(diagnostics: Sequence[Diagnostic]) -> str:
    return "".join(map(_workflow_command, diagnostics))


def _workflow_command(found: Diagnostic) -> str:
    place = f"file={_escaped(found.file, _IN_PROPERTY)},line={found.line},endLine={found.end_line}"
    if found.line == found.end_line:  # GitHub drops an annotation of several lines with columns
        place += f",col={found.column},endColumn={found.end_column}"
    # A job's log shows only the text, and GitHub keeps no more than ten annotations of a step.
    text = f"{found.file}:{found.line}:{found.column}: {found.message}"
    return f"::{found.severity} {place},title={found.code}::{_escaped(text, _IN_DATA)}\n"


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return printable(text.translate(str.maketrans(escapes)))


def as_sarif(diagnostics: Sequence[Diagnostic]) -> str:
    codes = sorted({found.code for found in diagnostics})
    rules = [{"id": code, "shortDescription": {"text": SUMMARIES[code]}} for code in codes]
    run = {
        "tool": {"driver": {"name": "rulec", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(found, codes.index(found.code)) for found in diagnostics],
    }
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json.dumps(log, indent=2) + "\n"


def _result(found: Diagnostic, rule: int) -> dict[str, Any]:
    path = PurePath(found.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = {
        "startLine": found.line,
        "startColumn": found.column,
        "endLine": found.end_line,
        "endColumn": found.end_column,
    }
    # In SARIF, single braces mark a placeholder.
    text = found.message.replace("{", "{{").replace("}", "}}")
    return {
        "ruleId": found.code,
        "ruleIndex": rule,
        "level": found.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }
