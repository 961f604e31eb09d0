"""Sand and liquids behave like the real thing, and alchemy's materials react."""

import numpy as np
import pytest

from tests.rulesets.bundled import history, where, world


def blank(name, width, height, **options):
    return world(name, init=np.zeros((height, width), int), **options)


@pytest.mark.parametrize("name", ["sand", "alchemy"])
def test_water_finds_its_level(name):
    tank = blank(name, 48, 16)
    tank[:12, :] = "water"
    tank.step(70)
    depths = where(tank, "water").sum(axis=0)
    assert depths.sum() == 12 * 16 and np.abs(depths - 4).max() <= 1


@pytest.mark.parametrize("material", ["sand", "water", "oil", "lava", "steam"])
def test_nothing_drifts_sideways(material):
    """Forty heaps, each in a cell of its own, spread as far to the left as to the right."""
    cells = blank("alchemy", 40 * 20, 8)
    cells[19::20, :] = "glass"
    for x in (8, 9, 10):
        cells[x::20, :] = material
    cells.step(20)
    offsets = np.nonzero(where(cells, material))[1] % 20 - 9
    assert offsets.std() > 1.5 and abs(offsets.mean()) < 0.4


def test_shaken_liquids_settle_in_level_layers():
    tank = world("alchemy", init="layers", size=(24, 30))
    tank.step(60)
    rows = [np.nonzero(where(tank, name))[0] for name in ("oil", "water", "acid")]
    assert rows[0].max() <= rows[1].min() and rows[1].max() <= rows[2].min()


def test_rising_steam_forms_no_stripes():
    sky = blank("alchemy", 64, 80)
    sky[:, 60:] = "steam"
    sky.step(40)
    cloud = where(sky, "steam")[25:55]
    for stripes in (cloud[::2], cloud[:, ::2]):
        assert stripes.mean() == pytest.approx(cloud.mean(), rel=0.1)
    assert cloud.mean() > 0.15


@pytest.mark.parametrize(
    ("upper", "lower", "product"),
    [
        ("water", "lava", "steam"),
        ("lava", "water", "gravel"),
        ("gravel", "gravel", "stone"),
        ("lava", "sand", "glass"),
        ("lava", "ice", "water"),
        ("water", "ice", "ice"),
        ("lava", "wood", "ember"),
        ("lava", "plant", "ember"),
        ("oil", "ember", "fire"),
        ("gunpowder", "ember", "fire"),
        ("acid", "stone", "smoke"),
        ("steam", "stone", "water"),
        ("sprout", "stone", "plant"),
        ("sprout", "stone", "flower"),
        ("air", "vent", "lava"),
        ("spring", "air", "water"),
    ],
)
def test_materials_react(upper, lower, product):
    flask = blank("alchemy", 200, 6)
    flask[:, 3] = upper
    flask[:, 4:] = lower
    before = flask.counts()[product]
    assert history(flask, 15)[product].max() > before


def test_only_a_wet_seed_sprouts():
    garden = blank("alchemy", 41, 6)
    garden[:, 5] = "seed"
    garden[20, :] = "glass"
    garden[:20, 4] = "water"
    garden.step(25)
    seeds = where(garden, "seed")
    assert seeds[:, :20].sum() < 15 and seeds[:, 21:].sum() == 20


@pytest.mark.parametrize("size", [(256, 160), (512, 512), (160, 100)])
def test_the_volcano_has_all_its_parts_at_any_size(size):
    absent = {name for name, count in world("alchemy", size=size).counts().items() if not count}
    assert absent == {"gravel", "fire", "flame", "smoke", "steam", "ember", "flower"}


def test_the_hourglass_runs_out_at_a_steady_rate():
    glass = world("hourglass", size=(31, 45))
    upper = []
    for _ in range(8):
        upper.append(where(glass, "gold", "coral")[:23].sum())
        glass.step(30)
    fallen = -np.diff(upper)
    assert fallen.min() > 0.7 * fallen.max()
    glass.step(200)
    assert not where(glass, "gold", "coral")[:23].any()
