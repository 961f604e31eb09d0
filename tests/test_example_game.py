"""The game in `examples/cave`, played by script in Python, in C and in a browser."""

import runpy
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.building.hosts import on_x86_linux
from tests.commands import needs, rulec

FOLDER = Path(__file__).parents[1] / "examples" / "cave"


@pytest.fixture
def cave(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        monkeypatch.setenv(driver, "dummy")
    yield SimpleNamespace(**runpy.run_path(str(FOLDER / "cave.py")))
    pygame.quit()


def play(game, frames, aim=None, **controls):
    """The result is every sound that was heard."""
    updates = (game.update(target=aim and game.player + aim, **controls) for _ in range(frames))
    return set().union(*updates)


def test_the_crate_floats_and_loses_no_water(cave):
    game = cave.Game(seed=1)
    game.update()
    room = game.world.view(cave.around(game.bounds.center, 150, 76).move(0, 3))
    water = room.counts()["water"]
    play(game, 240)
    assert room.counts()["water"] == water and room.counts()["crate"] > 130
    surface = game.bounds.centery + 14
    assert abs(game.crate.body.position.y - surface) < 5 and game.crate.body.angle != 0.5


def test_wands_digging_gold_and_saving(cave):
    game = cave.Game(seed=1)
    game.tool = "water wand"
    assert "splash" in play(game, 50, aim=(3, -1))
    game.tool = "bomb wand"
    assert "blast" in play(game, 30, aim=(-1, 0))
    game.tool, start = "spade", game.player.copy()
    assert "chime" in play(game, 400, aim=(-3, 1), across=-1)
    assert game.gold > 0 and game.player.x < start.x - 250
    game.save()
    loaded = cave.Game()
    loaded.load()
    assert (loaded.gold, loaded.player, loaded.made) == (game.gold, game.player, game.made)
    for each in (game, loaded):
        play(each, 5, across=1)
    assert np.array_equal(*(each.world.view(game.camera).rgb() for each in (game, loaded)))


def test_the_window(cave, monkeypatch):
    keys = (pygame.K_3, pygame.K_F5, pygame.K_F9)
    frames = [[pygame.Event(pygame.KEYDOWN, key=key)] for key in keys]
    monkeypatch.setattr(pygame.event, "get", iter([*frames, [pygame.Event(pygame.QUIT)]]).__next__)
    cave.main()
    assert cave.WORLD_FILE.stat().st_size < 1 << 20
    screen = pygame.display.get_surface()
    assert screen.get_at(screen.get_rect().center) == pygame.Color("mediumorchid")


@on_x86_linux
@needs("cc")
def test_the_loop_in_c(cave, tmp_path):
    assert rulec("build", FOLDER / "cave.rules", "-o", tmp_path / "libcave.so").returncode == 0
    flags = "-Wall", "-Werror", "-I.", "-L.", "-lcave", "-Wl,-rpath,$ORIGIN"
    subprocess.run(["cc", FOLDER / "cave.c", *flags, "-o", "cave"], check=True)
    assert subprocess.check_output(["./cave"], text=True).count("blast at") >= 3
    world = cave.RULES.world(init="cave.npz")
    assert world.generation == 300 and 0 < world.counts()["stone"] < 500_000


@needs("chromium")
def test_the_loop_in_a_browser(tmp_path):
    assert rulec("build", FOLDER / "cave.rules", "-o", tmp_path / "cave.mjs").returncode == 0
    shutil.copy(FOLDER / "cave.html", tmp_path)
    with sync_playwright() as playwright:
        flags = [
            "--disable-gpu",
            "--disable-background-networking",
            "--allow-file-access-from-files",
        ]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, faults = browser.new_page(offline=True), []
        page.on("pageerror", faults.append)
        page.goto((tmp_path / "cave.html").as_uri())
        page.wait_for_function("document.querySelector('canvas').onclick !== null")
        page.click("canvas", position={"x": 100, "y": 100})
        expect(page.locator("output")).to_have_text("1", timeout=60_000)
        assert not faults
