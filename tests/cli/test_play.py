import os

import pygame
import pytest
from click.testing import CliRunner

from rulec.tools.cli.commands.play import command
from rulec.tools.window.screen.window import Window
from tests.commands import rulec


def test_the_flags_reach_the_world_and_saves_are_listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tick = Window.tick

    def save_and_quit(window):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_s, mod=0, unicode="s"))
        pygame.event.post(pygame.Event(pygame.QUIT))
        tick(window)

    monkeypatch.setattr(Window, "tick", save_and_quit)
    done = CliRunner().invoke(command, "life --size 3x2 -D density=100% --engine reference")
    assert (done.exit_code, done.output) == (0, "saved life-1.rle\n")
    assert (tmp_path / "life-1.rle").read_text().endswith("3o$3o!\n")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("life --follow", "add --edges infinite"),
        ("life --init gosper_gun --size 9x9 --engine reference", "does not fit"),
        ("life --init nothing", "no scene is named"),
    ],
)
def test_a_world_that_cannot_start_opens_no_window(arguments, complaint):
    done = CliRunner().invoke(command, arguments)
    assert complaint in f"{done.output} {done.exception}"
    assert not pygame.display.get_init()


def test_without_a_display_it_says_what_to_do_instead():
    done = rulec("play", "life", env={**os.environ, "SDL_VIDEODRIVER": "none"})
    assert (done.returncode, "there is no display" in done.stderr) == (1, True)
