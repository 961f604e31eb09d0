import pytest

from tests.window.play.player import SAND, Player


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Opens the window, in a scratch folder, on a file or on the text of `sand.rules`."""
    monkeypatch.chdir(tmp_path)
    players = []

    def open_window(file=SAND, options=None, **flags):
        if "\n" in str(file):
            (tmp_path / "sand.rules").write_text(file)
            file = "sand.rules"
        players.append(Player(file, options, **flags))
        return players[-1]

    yield open_window
    for player in players:
        player.window.close()
        assert player.window.runner.failure is None
