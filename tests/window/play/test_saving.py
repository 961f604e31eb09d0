import os
from pathlib import Path

import numpy as np
import pygame
from PIL import Image, ImageSequence

from rulec.api.launch import Launch
from rulec.render.animations import Gif


def test_a_saved_world_goes_on_where_it_was_and_overwrites_nothing(play):
    Path("sand-1.rle").write_text("precious")
    os.symlink("nowhere", "sand-2.rle")
    player = play(init="floor")
    player.stroke((5, 5))
    player.press("n", "s")
    assert player.shown("notice") == "Saved sand-3.rle"
    assert (Path("sand-1.rle").read_text(), Path("nowhere").exists()) == ("precious", False)
    resumed = Launch.open("sand-3.rle", engine="reference").simulation()
    assert resumed.generation == 1
    assert (resumed.read() == player.simulation.read()).all()
    player.press("c")
    player.stroke((9, 9))
    player.drop("sand-3.rle", (20, 20))
    assert (player.cells_of("sand"), player.frame.generation) == ({(5, 6)}, 1)


def test_a_recording_holds_each_step_and_is_finished_by_closing(play):
    Path("sand-1.gif").write_text("precious")
    player = play()
    player.stroke((5, 5))
    player.press("g", "n")
    player.until(lambda: player.frame.recorded == 2)
    player.press("n")
    player.window.close()
    with Image.open("sand-2.gif") as gif:
        frames = [np.array(f.convert("RGB"))[::16, ::16] for f in ImageSequence.Iterator(gif)]
    grains = [np.argwhere((frame == (255, 204, 0)).all(axis=2)).tolist() for frame in frames]
    assert grains == [[[5, 5]], [[6, 5]], [[7, 5]]]
    assert sorted(os.listdir()) == ["sand-1.gif", "sand-2.gif", "sand.rules"]
    assert Path("sand-1.gif").read_text() == "precious"


def test_a_key_that_is_held_saves_once(play):
    player = play()
    for _ in range(3):
        player.post(pygame.KEYDOWN, key=pygame.K_s, mod=0, unicode="s")
    player.settle()
    assert sorted(os.listdir()) == ["sand-1.rle", "sand.rules"]


def test_a_full_disk_is_reported_and_leaves_nothing(play, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Gif, "add", fail)
    player = play()
    player.press("g")
    player.until(lambda: player.shown("notice"))
    assert player.shown("notice") == "cannot write sand-1.gif: No space left on device"
    assert os.listdir() == ["sand.rules"]


def test_a_folder_that_is_gone_is_reported(play, tmp_path):
    player = play("life", size=(8, 8))
    (tmp_path / "gone").mkdir()
    os.chdir("gone")
    os.rmdir(tmp_path / "gone")
    player.press("s")
    assert player.shown("notice").startswith("cannot write life-1.rle")
