"""What every plot shares: its name, its grid of panels, and its file."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import ceil, sqrt
from pathlib import Path
from typing import TYPE_CHECKING

from rulec.base.errors import RulecError, printable, require_extra
from rulec.base.files import check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PLOTS = (".png", ".svg", ".pdf")
MOST_PANELS = 16
MOST_MARKERS = 60  # a curve of more points is a plain line


def check_plot(path: str, inputs: Sequence[object]) -> None:
    """Refuse a plot that could not be written, before the work that it is to show."""
    require_extra("plot", "matplotlib")
    check_writable(path, inputs)
    if Path(path).suffix.lower() not in PLOTS:
        raise RulecError(f"cannot write {path}: the name of a plot ends in {', '.join(PLOTS)}")


@contextmanager
def panels(path: str, title: str, count: int) -> Iterator[list[Axes]]:
    """A grid of panels to draw on. The file is written if the block ends without an error."""
    from matplotlib.figure import Figure

    columns = count if count <= 3 else ceil(sqrt(count))
    rows = ceil(count / columns)
    size = (7.5, 4.4) if count == 1 else (4 * columns, 3 * rows + 0.4)
    figure = Figure(figsize=size, dpi=110, layout="constrained")
    figure.suptitle(printable(title), parse_math=False, wrap=True)
    yield [figure.add_subplot(rows, columns, number + 1) for number in range(count)]
    _find_fonts(figure)
    logging.getLogger("matplotlib.font_manager").addFilter(_is_worth_logging)
    with replacing(path) as draft, draft.open("wb") as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower())


def _find_fonts(figure: Figure) -> None:
    """Names may be in any script. A letter that no installed font has is shown by its code."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
    from matplotlib.text import Text

    def lacking(letters: set[str], file: str) -> set[str]:
        return {letter for letter in letters if not get_font(file).get_char_index(ord(letter))}

    texts, usual = figure.findobj(Text), FontProperties()
    letters = {letter for text in texts for letter in text.get_text()} - {"\n"}
    missing, families = lacking(letters, findfont(usual)), list(usual.get_family())
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        # The Last Resort font has only a box for each letter.
        if font.style == "normal" and not font.name.startswith("Last Resort"):
            with suppress(OSError, RuntimeError):  # matplotlib may list a font that has gone
                if (left := lacking(missing, font.fname)) != missing:
                    missing, families = left, [*families, font.name]
    for text in texts:
        text.set_fontfamily(families)
        text.set_text(text.get_text().translate({ord(c): f"<U+{ord(c):04X}>" for c in missing}))


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Many fonts for other scripts come in one weight only, and that will do."""
    return "Failed to find font weight" not in record.getMessage()


def against_time(panel: Axes) -> None:
    from matplotlib.ticker import MaxNLocator

    panel.set_xlabel("generation")
    panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    panel.margins(x=0.01)
    panel.grid(alpha=0.3)
