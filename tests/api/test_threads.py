"""One world, shared between threads or inherited by a forked process."""

import os
import signal
import threading
import time

import numpy as np
import pytest

import rulec
from rulec.engines.tiled.engine import TiledEngine
from rulec.engines.tiled.threads import ThreadPool
from rulec.session.simulation import Simulation

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

DRIFT = """size 6 x 4
state air black
state dust red green blue
rule drift { [dust] -> move (1, 0) }
init { fill dust if x == 1 and y < 2 }
"""


def drift(edges="wrap", engine="reference"):
    return rulec.loads(DRIFT).world(seed=1, edges=edges, engine=engine, threads=1)


def saving(suffix):
    def save(world, folder):
        world.save(folder / f"w{suffix}")
        return (folder / f"w{suffix}").read_bytes()

    return save


def painting(world, _):
    world[0:2:2, 0] = "dust"
    return world.counts()


USES = {
    **{suffix: saving(suffix) for suffix in (".rle", ".mc", ".cells")},
    "rgb": lambda world, _: world.rgb().tolist(),
    "queue": lambda world, _: world.queue(),
    "picture": lambda world, _: world._repr_png_(),
    "animate": lambda world, _: world.animate(1).gif,
    "matches": lambda world, _: rulec.loads(DRIFT).rules[0].matches(world, 1, 0),
    "assign": painting,
    "mask": lambda world, _: world.mask("dust").tolist(),
    "paint": lambda world, _: (world.paint(1, 0, 1, "air", only="dust"), world.counts()),
    "masked": lambda world, _: (world.__setitem__(np.eye(4, 6, dtype=bool), 0), world.counts()),
}


@pytest.mark.parametrize("edges", ["wrap", "infinite"])
@pytest.mark.parametrize("use", USES)
def test_no_step_gets_in_while_a_world_is_used(use, edges, tmp_path, monkeypatch):
    expected, world, intruders = USES[use](drift(edges), tmp_path), drift(edges), []

    def intrude():
        intruders.append(threading.Thread(target=world.step))
        intruders[-1].start()
        intruders[-1].join(0.02)

    def intruded_on(method):
        def call(self, *arguments):
            intrude()
            result = method(self, *arguments)
            intrude()
            return result

        return call

    for name in ("read", "read_block", "blocks", "counts", "quadtree"):
        monkeypatch.setattr(Simulation, name, intruded_on(getattr(Simulation, name)))
    found = USES[use](world, tmp_path)
    for intruder in intruders:
        intruder.join()
    assert intruders
    assert found == expected


def in_child(work):
    """What `work` gives or raises in a forked process, as text; nothing if it hangs."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(5)
            os.write(writer, str(work()).encode())
        except rulec.RulecError as error:
            os.write(writer, str(error).encode())
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(child, 0)
    with open(reader) as answer:
        return answer.read()


def test_a_fork_after_ctrl_c_inherits_the_whole_generation(monkeypatch):
    world, run = drift(engine="bytes"), ThreadPool.run
    world.counts()  # or the child might spend its few seconds on compiling

    def dawdle(*arguments):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.5)
        run(*arguments)

    monkeypatch.setattr(TiledEngine, "_is_slow", lambda _: True)
    monkeypatch.setattr(ThreadPool, "run", dawdle)
    with pytest.raises(KeyboardInterrupt):
        world.step(5)
    seen = in_child(lambda: (world.generation, world.counts(), np.argwhere(world.cells).tolist()))
    assert seen == str((1, {"air": 22, "dust": 2}, [[0, 2], [1, 2]]))


def test_a_fork_refuses_only_the_world_that_another_thread_was_stepping():
    busy, idle, started, finish = drift(), drift(), threading.Event(), threading.Event()
    busy._simulation.engine.observer = lambda _: (started.set(), finish.wait(60))
    stepper = threading.Thread(target=busy.step)
    stepper.start()
    started.wait(60)
    answers = in_child(busy.counts), in_child(idle.counts)
    finish.set()
    stepper.join()
    assert "another thread was using this world when the process forked" in answers[0]
    assert answers[1] == str({"air": 22, "dust": 2}) == str(busy.counts())
