"""The window on `grid hex`."""

import pytest

RULES = "grid hex\nsize 20 x 20\nstate air #101010\nstate ice #ffcc00\ninit {}\n"


@pytest.mark.parametrize("edges", ["wrap", "wall", "infinite"])
def test_a_click_paints_the_hexagon_under_the_pointer(play, edges):
    player = play(RULES, edges=edges)
    x, y = player.pixel(1, 18)
    half = int(player.controls.camera.scale) // 2
    # On squares, the second would still be in the first cell.
    pixels = [(x, y), (x + half - 2, y - half + 1), player.pixel(19, 0)]
    for pixel in pixels:
        player.drag(pixel)
    assert player.cells_of("ice") == {(1, 18), (1, 17), (19, 0)}
    player.point((0, 0))
    screen = player.window.screen.get_surface()
    assert {tuple(screen.get_at(pixel))[:3] for pixel in pixels[::2]} == {(255, 204, 0)}
    assert (player.colour(1, 17), player.colour(2, 18)) == ("#ffcc00", "#101010")


def test_a_stroke_goes_round_the_seam_of_a_torus(play):
    player = play(RULES)
    player.stroke((18, 18), (1, 18))
    assert player.cells_of("ice") == {(18, 18), (19, 18), (0, 18), (1, 18)}
