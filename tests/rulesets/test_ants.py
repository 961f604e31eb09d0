"""The ants against what a colony is known to do."""

import numpy as np

from tests.rulesets.bundled import world

PILES = [np.s_[35:46, 65:76], np.s_[60:71, 20:31], np.s_[7:18, 7:18]]  # the nearest first


def test_a_trail_forms_and_the_nearest_pile_goes_first():
    colony = world("ants", engine="auto")
    stock = colony.measures()["left"]
    early = colony.record(250)
    scent = colony.fields["scent"]
    assert scent[38:43, 56:66].mean() > 10 * scent[20:30, 48:53].mean()
    carried = colony.counts()["carrier"]
    assert early["found"].sum() == stock - early["left"][-1] == early["delivered"].sum() + carried
    taken = []
    for _ in range(12):
        colony.step(250)
        taken += [(e.x, e.y) for e in colony.events() if e.name == "takes"]
    assert colony.fields["food"][PILES[0]].sum() == 0
    places = np.arange(80 * 100).reshape(80, 100)
    order = np.array([100 * y + x for x, y in taken])
    last = [np.flatnonzero(np.isin(order, places[pile]))[-1] for pile in PILES]
    assert last == sorted(last)
