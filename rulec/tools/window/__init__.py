"""The windows."""

import os
from contextlib import suppress

from rulec.base.errors import RulecError

# pygame would greet on stdout as it is imported.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")


def _require_pygame_ce() -> None:
    """`pygame` and `pygame-ce` install into one folder, so either can spoil the other."""
    with suppress(ImportError, AttributeError):
        import pygame

        if pygame.IS_CE:
            return
    raise RulecError(
        "a window needs `pygame-ce`, which is missing or has had `pygame` installed over it; "
        "run: pip uninstall -y pygame pygame-ce && pip install pygame-ce"
    )


_require_pygame_ce()
