"""The infinite plane at the limits of memory and of coordinates."""

import pytest
from click.testing import CliRunner

import rulec
from rulec.base import memory
from rulec.engines.tiled.infinite import InfiniteEngine
from rulec.tools.cli.commands.run import command

PLANE = "edges infinite\nsize 1 x 1\nstate air black\nstate a red\ninit { fill a }\n"
SPREAD = "rule r rotate { [air] if at(32, 0) is a -> a }"
ONCE, TWICE = PLANE + SPREAD, f"{PLANE}pass p repeat 2 {{ {SPREAD} }}"


def diamond(radius):
    return 2 * radius * (radius + 1) + 1


@pytest.mark.parametrize(("text", "runs"), [(ONCE, 1), (TWICE, 2)], ids=["once", "twice"])
def test_a_run_out_of_memory_saves_its_last_generation(tmp_path, monkeypatch, text, runs):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.rules").write_text(text)
    with monkeypatch.context() as patch:
        patch.setattr(memory, "memory_limit", lambda: 1 << 24)
        line = "g.rules --from 3000 -m 1 --format none --engine bytes --save g.mc"
        result = CliRunner().invoke(command, line)
    assert "GiB of memory" in str(result.exception)
    saved = rulec.load("g.rules").world(init="g.mc", engine="reference")
    assert f"saved generation {saved.generation} as g.mc" in result.stderr
    assert saved.generation > 5
    assert saved.counts() == {"a": diamond(runs * saved.generation)}


def test_half_a_generation_is_never_read(tmp_path, monkeypatch):
    def fail(_):
        raise MemoryError

    world = rulec.loads(TWICE).world(engine="bytes")
    monkeypatch.setattr(InfiniteEngine, "_make_wanted", fail)
    with pytest.raises(MemoryError):
        world.step(9)
    for use in (world.counts, world.step, lambda: world.save(tmp_path / "w.mc")):
        with pytest.raises(rulec.RulecError, match="in the middle of generation 1"):
            use()


def test_a_pool_that_fails_to_grow_stays_as_it_was(monkeypatch):
    world = rulec.loads(ONCE).world(engine="bytes")
    with monkeypatch.context() as patch, pytest.raises(rulec.RulecError, match="of memory"):
        patch.setattr(memory, "memory_limit", lambda: 1 << 24)
        world._simulation.engine._rebuild(1 << 14)
    world.step(9)
    assert world.counts() == {"a": diamond(9)}


def test_a_reach_too_long_for_memory_is_named(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 1 << 30)
    rules = "pass p repeat 64 { rule r rotate { [*] if not moved(p) -> swap (16, 0) } }"
    with pytest.raises(rulec.RulecError, match=r"2,048 cells away .* `repeat`.* the plane needs"):
        rulec.loads(PLANE + rules).world()


def test_a_far_position_moves_the_world_to_hashlife():
    world, far = rulec.load("life", {"density": 0}).world(edges="infinite"), 2**63 + 5
    world[0:3, 0] = world[far : far + 3, 0] = "alive"
    world.step()
    assert (world[1, 1], world[far + 1, 1], world.counts()) == ("alive", "alive", {"alive": 6})


def test_tiles_go_as_far_as_they_say():
    world = rulec.loads(ONCE).world(engine="bytes")
    with pytest.raises(rulec.RulecError, match=rf"\({2**63 + 5}, 7\) is further out than 2\^62"):
        world[2**63 + 5, 7] = "a"
    with pytest.raises(rulec.RulecError, match=rf"\({2**62 + 1}, 0\)"):
        world[2**62 - 200 : 2**62 + 9, 0] = "a"
    world[2**62, -(2**62)] = "a"
    world.step()
    assert world.counts() == {"a": 2 * diamond(1)}
