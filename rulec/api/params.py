"""`world.params`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from rulec.api.arguments import NoSuchKey, defines_of
from rulec.api.launch import Launch
from rulec.base.errors import RulecError, unknown
from rulec.base.signals import interrupts_deferred
from rulec.formats.carrying import continued
from rulec.front.check.names.defines import Defines, overridden
from rulec.session.simulation import Simulation


class Params(Mapping[str, int | float]):
    """The params of a world by name. Assign one between steps, or several with `update`."""

    __slots__ = ("_launch", "_simulation")

    def __init__(self, launch: Launch, simulation: Simulation) -> None:
        self._launch, self._simulation = launch.without_start(), simulation

    def __getitem__(self, name: str) -> int | float:
        for param in self._simulation.outline.params:
            if param.name == normalize("NFC", str(name)):
                return int(param.value) if param.kind == "integer" else float(param.value)
        raise NoSuchKey(str(unknown("param", str(name), self)))

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def update(self, params: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Set several params at once. If one value is refused, none of them changes."""
        given, simulation = defines_of(params) | defines_of(more), self._simulation
        with simulation.lock:
            launch = replace(self._launch, defines={**self._launch.defines, **given})
            if _set_in_place(simulation, given):
                self._launch = launch
                return
            if launch.program.params == simulation.outline.params:
                return
            successor = launch.resumed(continued(simulation, launch.program)).simulation()
            with interrupts_deferred():
                simulation.become(successor)
                self._launch = launch

    def __iter__(self) -> Iterator[str]:
        return (param.name for param in self._simulation.outline.params)

    def __len__(self) -> int:
        return len(self._simulation.outline.params)

    def __repr__(self) -> str:
        return repr(dict(self))


def _set_in_place(simulation: Simulation, given: Defines) -> bool:
    """Try to set the params without checking the file again. Returns whether that worked."""
    program, values = simulation.outline, {normalize("NFC", name): given[name] for name in given}
    # The proof of a `conserve` may depend on a param's value, so it has to be made again.
    if program.conserved or not values.keys() <= program.settable:
        return False
    try:
        params = (overridden(p, values[p.name]) if p.name in values else p for p in program.params)
        return simulation.set_params(tuple(params))
    except RulecError:
        return False
