"""What a world works out once for its program, so that calls in a loop stay cheap."""

from functools import cached_property, lru_cache, partial
from typing import Any

from rulec import ir
from rulec.api.arguments import state_of
from rulec.front.pipeline import compile_set
from rulec.render.painter import Painter
from rulec.session.simulation import Simulation


class Aids:
    """Good for as long as the world has these states."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self.program = simulation, simulation.outline
        self.names = [state.name for state in self.program.states]
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self._compile_set = lru_cache(partial(compile_set, program=self.program))

    @cached_property
    def painter(self) -> Painter:
        return Painter(self._simulation)

    def state(self, value: Any) -> int:
        number = self.numbers.get(value) if isinstance(value, str) else None
        return state_of(value, self.program) if number is None else number

    def set(self, value: Any) -> ir.StateSet:
        """As the language writes one, or a state's number, or a list of either."""
        states = 0
        for part in value if isinstance(value, list | tuple | set | frozenset) else [value]:
            states |= self._compile_set(part) if isinstance(part, str) else 1 << self.state(part)
        return states
