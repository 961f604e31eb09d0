"""A compiler for cellular automata and falling-sand worlds.

The names in `__all__` are the whole public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rulec.version import __version__

if TYPE_CHECKING:
    from rulec.api.ruleset import Ruleset, load, loads
    from rulec.api.world import World
    from rulec.base.errors import RulecError
    from rulec.front.diagnostics.text import RulesError
    from rulec.tools.sweeps.api import sweep

__all__ = ["RulecError", "RulesError", "Ruleset", "World", "__version__", "load", "loads", "sweep"]

# Imported on first use, so that `rulec check` does not wait for NumPy.
_HOMES = {
    "RulecError": "rulec.base.errors",
    "RulesError": "rulec.front.diagnostics.text",
    "Ruleset": "rulec.api.ruleset",
    "World": "rulec.api.world",
    "load": "rulec.api.ruleset",
    "loads": "rulec.api.ruleset",
    "sweep": "rulec.tools.sweeps.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulec' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
