import os
import threading

import numpy as np
import pygame
import pytest

from rulec.base.errors import RulecError
from rulec.base.tuning import TUNING, Tuning
from rulec.formats.stream import read_frames
from rulec.tools.window import stream_window
from rulec.tools.window.stream_window import play
from tests.commands import rulec

RIGHT, LEFT = pygame.K_RIGHT, pygame.K_LEFT


@pytest.fixture
def watch(monkeypatch):
    """Plays frames, and gives each distinct picture that the window showed, indexed [y, x]."""

    def run(frames, control="never", keys=(), width=64, on_show=lambda: None, tuning=TUNING):
        shown, windows, pending = [], [], list(keys)
        get_events = pygame.event.get

        class Watched(pygame.Window):
            def flip(self):
                super().flip()
                windows.append(self)
                pixels = pygame.surfarray.array3d(self.get_surface()).swapaxes(0, 1)
                if not shown or not np.array_equal(shown[-1], pixels):
                    shown.append(pixels)
                    on_show()

        def press():
            if pending and "arrows" in windows[-1].title:
                pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pending.pop(0)))
            return get_events()

        with monkeypatch.context() as patch:
            patch.setattr(pygame, "Window", Watched)
            patch.setattr(pygame.event, "get", press)
            patch.setattr(
                stream_window.FrameBuffer, "forward", patient(stream_window.FrameBuffer.forward)
            )
            play(iter(frames), 0.001, width, control, tuning)
        return shown

    return run


def patient(forward):
    """So that a busy machine cannot reorder frames and keys."""
    return lambda reel, patience: forward(reel, 30)


def reds(count):
    return [np.full((1, 1), red, np.uint32) for red in range(1, count + 1)]


def numbers(pictures):
    return [picture[0, 0, 0] for picture in pictures]


def test_the_window_shows_the_stream(watch):
    [picture] = watch(read_frames([b"4 2\n#\n0 255 0 0 \n65280 0 4294967295 16711680 \n"], "in"))
    cells = [
        [[0, 0, 0], [255, 0, 0], [0] * 3, [0] * 3],
        [[0, 255, 0], [0] * 3, [255] * 3, [0, 0, 255]],
    ]
    assert np.array_equal(picture, np.array(cells).repeat(16, axis=0).repeat(16, axis=1))


def test_a_frame_is_shown_before_the_next_arrives(watch):
    seen = threading.Semaphore(0)

    def frames():
        for frame in reds(3):
            yield frame
            assert seen.acquire(timeout=30)

    assert numbers(watch(frames(), on_show=seen.release)) == [1, 2, 3]


def test_a_world_larger_than_the_window_is_shrunk(watch):
    frame = np.zeros((100, 200), np.uint32)
    frame[50:, 100:] = 255
    [picture] = watch([frame], width=20)
    assert picture.shape == (10, 20, 3)
    assert picture[2, 2, 0] == 0
    assert picture[8, 18, 0] > 250


def test_keyboard_control_from_the_start(watch):
    keys = [LEFT, RIGHT, pygame.K_l, pygame.K_n, pygame.K_h, pygame.K_p, RIGHT, pygame.K_q]
    assert numbers(watch(reds(3), "always", keys)) == [1, 2, 3, 2, 1, 2]


def test_keyboard_control_at_the_end(watch):
    keys = [RIGHT, LEFT, LEFT, pygame.K_ESCAPE]
    assert numbers(watch(reds(3), "at end", keys)) == [1, 2, 3, 2, 1]


def test_only_the_latest_frames_are_kept(watch):
    shown = watch(reds(5), "at end", [LEFT] * 4 + [pygame.K_q], tuning=Tuning(rewind_bytes=200))
    assert numbers(shown) == [1, 2, 3, 4, 5, 4]


def test_damage_ends_the_show_with_its_error(watch):
    with pytest.raises(RulecError, match="in:2:3"):
        watch(read_frames([b"1 1\n5 x\n"], "in"), "at end")


@pytest.mark.parametrize(
    ("stream", "status", "message"),
    [("1 1\n#\n5 \n", 0, ""), ("1 1\n", 0, "no frames"), ("2 2\n#\n1 2 3", 1, "<stdin>:3:6")],
)
def test_exit_status(stream, status, message):
    done = rulec("view", "-f", "1", "-w", "10", input=stream)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="elsewhere there is always a display")
def test_without_a_display_it_says_what_to_use():
    done = rulec("view", input="1 1\n5\n", env={"PATH": os.defpath})
    assert done.returncode == 1
    assert "no display" in done.stderr
    assert "-o out.gif" in done.stderr


@pytest.mark.parametrize("spoilt", ["", "from pygame.base import missing"])
@pytest.mark.parametrize("command", [["view"], ["play", "life"]])
def test_another_pygame_is_named_with_the_cure(tmp_path, spoilt, command):
    (tmp_path / "pygame.py").write_text(spoilt)
    done = rulec(*command, input="1 1 0", cwd=tmp_path)
    assert done.returncode == 1
    assert "pip uninstall -y pygame pygame-ce && pip install pygame-ce" in done.stderr
