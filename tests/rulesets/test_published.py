"""The rulesets with quantities against the values that are published for their models.

Each is compiled once. A test that changes a whole-number param uses the reference engine instead.
"""

from math import atan, cos, degrees, exp, hypot, log, sinh, sqrt

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from rulec.tools.cli.main import group
from tests.rulesets.bundled import pieces, where, world


def compiled(name, params=None, **options):
    return world(name, params, engine="auto", threads=1, **options)


def sizes(dish):
    return np.array([piece.sum() for piece in pieces(dish.fields["v"] > 0.2)])


def gray_scott(feed, kill, **options):
    return compiled("gray-scott", {"feed": feed, "kill": kill}, size=(80, 80), **options)


def test_gray_scott_makes_stripes():
    dish = gray_scott(0.037, 0.060)
    dish.step(8000)
    assert sizes(dish).max() > 500
    wet = dish.fields["v"] > 0.2
    squares = np.lib.stride_tricks.sliding_window_view(wet, (9, 9))
    assert 0.3 < wet.mean() < 0.7 and not squares.all(axis=(2, 3)).any()  # long, but nowhere wide


def test_gray_scott_makes_spots():
    dish = gray_scott(0.030, 0.062)
    dish.step(8000)
    assert len(sizes(dish)) > 30 and sizes(dish).max() < 70


def test_a_gray_scott_spot_divides_again_and_again():
    dish = gray_scott(0.0367, 0.0649, init="drop")
    spots = [len(sizes(dish))]
    for _ in range(8):
        dish.step(1000)
        spots.append(len(sizes(dish)))
    assert spots[0] == 1 and spots == sorted(spots) and len(set(spots)) > 4 and spots[-1] > 12
    assert sizes(dish).max() < 80


def test_lenia_follows_its_equations():
    pond = compiled("lenia", size=(64, 64))
    a = pond.fields["a"].astype(float)
    r = np.hypot(*np.mgrid[-32:32, -32:32]) / 13
    kernel = np.exp(4 - 1 / np.maximum(r * (1 - r), 1e-9))
    spectrum = np.fft.fft2(np.fft.ifftshift(kernel / kernel.sum()))
    for _ in range(20):
        mean = np.fft.ifft2(np.fft.fft2(a) * spectrum).real
        a = np.clip(a + (2 * np.exp(-((mean - 0.15) ** 2) / (2 * 0.016**2)) - 1) / 10, 0, 1)
    pond.step(20)
    np.testing.assert_allclose(pond.fields["a"], a, atol=1e-3)


@pytest.mark.parametrize("sigma", [0.015, 0.016, 0.017])
def test_the_lenia_creature_glides_and_keeps_its_mass(sigma):
    """The params are Chan's. The bounds on mass and speed lie around what was measured here."""
    pond = compiled("lenia", {"sigma": sigma}, size=(64, 64))
    pond.step(100)
    masses, phases = [], []
    for _ in range(100):
        pond.step(10)
        spectrum = np.fft.fft2(pond.fields["a"])
        masses.append(pond.measures()["mass"])
        phases.append(np.angle([spectrum[0, 1], spectrum[1, 0]]))  # its centre, on the torus
    assert masses == pytest.approx([np.mean(masses)] * 100, rel=0.05)
    assert 65 < np.mean(masses) < 80 and (pond.fields["a"] > 0).mean() < 0.1
    speeds = np.hypot(*np.diff(np.unwrap(phases, axis=0), axis=0).T) * 64 / (2 * np.pi) / 10
    assert speeds.min() > 0.4 and speeds.mean() == pytest.approx(0.6, abs=0.04)


def potts(temperature):
    magnet = compiled("potts", {"T": temperature}, size=(96, 96), init="cold")
    magnet.step(3000)
    return {name: column.mean() for name, column in magnet.record(3000, every=20).items()}


def test_potts_orders_at_its_critical_temperature():
    critical = 1 / log(1 + sqrt(3))
    below, above = potts(0.99 * critical), potts(1.02 * critical)
    assert below["order"] > 0.65 and above["order"] < 0.25
    assert below["energy"] < -1 - 1 / sqrt(3) < above["energy"]  # the exact value between them


@pytest.mark.parametrize("temperature", [0.95, 1.05])
def test_potts_with_two_colours_follows_onsagers_curve(temperature):
    magnet = world("potts", {"q": 2, "T": temperature}, init="cold", size=(64, 64))
    magnet.step(60)
    exact = (1 - sinh(1 / temperature) ** -4) ** (1 / 8)
    assert magnet.record(160, every=4)["order"].mean() == pytest.approx(exact, abs=0.012)


@pytest.mark.parametrize(("density", "dawdle"), [(0.2, 0.5), (0.5, 0.5), (0.5, 0.1), (0.8, 0.25)])
def test_highway_flow_with_a_limit_of_one(density, dawdle):
    lane = np.random.default_rng(1).permutation(np.arange(400) < 400 * density)
    road = world("highway", {"limit": 1, "dawdle": dawdle}, init=np.tile(lane, (10, 1)))
    road.step(150)
    exact = (1 - sqrt(1 - 4 * (1 - dawdle) * density * (1 - density))) / 2
    assert road.record(100, every=2)["flow"].mean() == pytest.approx(exact, abs=0.004)


def test_wildfire_spreads_with_the_chances_of_alexandridis():
    east, north, slope = 3, 4, 0.25
    cells = np.zeros((300, 300), np.uint8)
    cells[1::3, 1::3] = 1
    land = compiled("wildfire", {"east": east, "north": north, "cell": 10}, init=cells)
    land.fields["fuel"] = 0.4
    land.fields["elevation"] = np.tile(10 * slope * np.arange(300), (300, 1))
    land.step()
    caught = where(land, "fire").reshape(100, 3, 100, 3).mean(axis=(0, 2))
    wind = hypot(east, north)
    for dx, dy in [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]:
        angle = np.arctan2(-dy, dx) - np.arctan2(north, east)
        by_wind = exp(0.045 * wind) * exp(0.131 * wind * (cos(angle) - 1))
        by_slope = exp(0.078 * degrees(atan(slope * dx / hypot(dx, dy))))
        assert caught[1 + dy, 1 + dx] == pytest.approx(0.58 * 0.4 * by_wind * by_slope, abs=0.015)


def test_each_burning_neighbour_has_its_own_try():
    land = compiled("wildfire", {"east": 0}, init=np.tile([1, 0, 1], (200, 50)))
    land.fields["fuel"] = 0.25
    land.step()
    assert where(land, "fire")[:, 1::3].mean() == pytest.approx(1 - 0.855**6, abs=0.015)


def advances(burnt):
    """How far a fire has run west and east from the middle, in the mean over the rows."""
    return [half.sum(axis=1).mean() for half in np.hsplit(burnt, 2)]


@pytest.mark.parametrize("east", [-6, 0, 6])
def test_wildfire_runs_faster_downwind(east):
    cells = np.zeros((60, 80), np.uint8)
    cells[:, 39:41] = 1
    land = compiled("wildfire", {"east": east}, init=cells)
    land.step(30)
    to_west, to_east = advances(~where(land, "forest"))
    assert np.sign(round((to_east - to_west) / 10)) == np.sign(east)


@pytest.mark.parametrize("rises_to", ["west", "east"])
def test_wildfire_runs_faster_up_a_map_from_a_file(rises_to, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ramp = np.tile(np.arange(0, 240, 2, np.uint8), (60, 1))
    Image.fromarray(ramp if rises_to == "east" else ramp[:, ::-1]).save("map.png")
    line = "run wildfire -D east=0 -D cell=15 --size 120x60 --field elevation=map.png -s 1 -m 20"
    result = CliRunner().invoke(group, [*line.split(), "--format", "none", "--save", "end.npy"])
    assert result.exit_code == 0, result.output
    burnt = np.load("end.npy") > 0
    to_west, to_east = advances(burnt[:, :48])  # it starts at x = 24
    assert (to_east > 3 * to_west) if rises_to == "east" else (to_west > 3 * to_east)


def test_both_species_of_wator_oscillate_and_the_sharks_lag():
    ocean = compiled("wator", size=(80, 60))
    ocean.step(200)
    record = ocean.record(1024)
    waves = {name: np.fft.rfft(record[name] - record[name].mean()) for name in ("fish", "shark")}
    for name, wave in waves.items():
        assert record[name].min() > 50 and record[name].std() > 0.08 * record[name].mean()
        power = np.abs(wave) ** 2
        assert power[1024 // 70 : 1024 // 40].sum() > 0.6 * power.sum()  # periods of 40 to 70
    peak = np.abs(waves["fish"]).argmax()
    assert 45 < np.angle(waves["fish"][peak] / waves["shark"][peak], deg=True) < 135


def similarity(town):
    cells = town.cells
    around = [
        np.roll(cells, (dy, dx), (0, 1)) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy
    ]
    alike, people = sum(each == cells for each in around), sum(each > 0 for each in around)
    return np.where(people > 0, alike / np.maximum(people, 1), 1)[cells > 0]


def test_schelling_segregates_at_a_tolerance_of_one_third():
    """Runs of this model are reported to end with 70 to 75% of like neighbours."""
    town = compiled("schelling", size=(80, 80))
    people = town.counts()
    assert similarity(town).mean() == pytest.approx(0.5, abs=0.02)
    town.step(800)
    assert town.counts() == people and similarity(town).min() == 1 / 3
    assert 0.7 < similarity(town).mean() < 0.77
    assert town.measures() == pytest.approx(
        {"similarity": similarity(town).mean(), "discontent": 0}
    )


def test_schelling_stays_mixed_when_one_in_ten_is_enough():
    town = compiled("schelling", {"tolerance": 0.1}, size=(80, 80))
    town.step(300)
    assert similarity(town).mean() < 0.54


def test_the_lattice_gas_keeps_its_mass_and_momentum_exactly():
    gas = compiled("lattice-gas", size=(64, 48))
    start, signs = gas.cells.astype(int), np.resize([1, -1], 64)
    kept = {
        "gas": start.sum(),
        "momentum_x": (start @ signs).sum(),
        "momentum_y": (signs[:48] @ start).sum(),
    }
    record = gas.record(300)
    assert all(value and (record[name] == value).all() for name, value in kept.items())
    assert (gas.cells != start).mean() > 0.3


def test_sound_crosses_the_lattice_gas_at_the_particles_speed_over_root_two():
    """The wave lies along a diagonal, where without collisions it would not swing below 0."""
    gas = compiled("lattice-gas", size=(128, 128), init="wave")
    shape = np.cos(2 * np.pi * np.add.outer(np.arange(128), np.arange(128)) / 64)
    heights = []
    for _ in range(90):
        heights.append(2 * (gas.cells * shape).mean() / 0.2)
        gas.step()
    wavelength, speed = 64 / sqrt(2), 1
    swing = np.cos(2 * np.pi * speed * np.arange(90) / wavelength)
    assert np.corrcoef(heights, swing)[0, 1] > 0.97 and min(heights) < -0.7


def test_the_turmite_builds_langtons_highway():
    """From about step 10,000 on, every 104 steps take it two cells along a diagonal."""
    colony = compiled("turmite", size=(128, 128))
    colony.step(9_000)
    places = []
    for _ in range(25):
        places.append(np.argwhere(where(colony, "ant"))[0])
        colony.step(104)
    strides = np.abs(np.diff(places, axis=0))
    assert (strides[10:] == 2).all() and not (strides[9] == 2).all()


@pytest.mark.parametrize(("turns", "word"), [(12, "LLRR"), (318, "LRRRRRLLR")])
def test_a_turmite_turns_as_its_word_says(turns, word):
    colony = world("turmite", {"colours": len(word), "turns": turns}, size=(24, 24))
    colours, place, heading = np.zeros((24, 24), int), 12 + 12j, -1
    for _ in range(150):
        cell = int(place.imag), int(place.real)
        heading *= 1j if word[colours[cell]] == "R" else -1j
        colours[cell] = (colours[cell] + 1) % len(word)
        place += heading
    colony.step(150)
    np.testing.assert_array_equal(colony.fields["colour"], colours)


def test_the_largest_cluster_is_what_a_flood_finds():
    rock = compiled("clusters", {"p": 0.55}, size=(48, 40))
    rock.step()
    largest = max(piece.sum() for piece in pieces(where(rock, "open")))
    assert rock.measures()["largest"] == pytest.approx(largest / (48 * 40))


def test_the_largest_cluster_jumps_at_the_threshold():
    params = {"p": 0.55, "climb": 0.002}
    rocks = (compiled("clusters", params, size=(256, 256), seed=seed) for seed in range(8))
    largest = np.mean([rock.record(41)["largest"] for rock in rocks], axis=0)
    p = 0.55 + 0.002 * np.arange(41)
    assert largest[0] < 0.06 and largest[-1] > 0.55
    assert np.interp(0.3, largest, p) == pytest.approx(0.5927, abs=0.005)


def test_daisies_hold_the_temperature_where_both_kinds_grow_alike():
    """Watson and Lovelock's steady state: the two kinds are equally far from 22.5 degrees."""
    planet = compiled("daisyworld", {"dawn": 0.8, "brighten": 0.0001}, size=(96, 64), seed=1)
    found = planet.record(5000, every=10)
    albedo = np.linspace(0.25, 0.75, 2001)
    for row in (100, 250, 450):
        celsius = (917 * (0.8 + 0.001 * row) * (1 - albedo) / 5.67e-8) ** 0.25 - 273
        steady = celsius[np.argmin(abs(celsius + 20 * (albedo - 0.5) - 22.5))]
        assert found["temperature"][row - 40 : row + 40].mean() == pytest.approx(steady, abs=1)
    assert found["lifeless"][450] - found["lifeless"][100] > 24
