"""Statistical checks. Everything is seeded, so a test that passes once always does."""

import numpy as np

MOST_DEVIATIONS = 4.5


def assert_shares(observed, shares):
    """Each count is what its share of the total leads one to expect."""
    observed, shares = np.ravel(observed), np.ravel(shares) / np.sum(shares)
    expected = observed.sum() * shares
    allowed = MOST_DEVIATIONS * np.sqrt(expected * (1 - shares))
    assert expected[shares > 0].min() >= 30, "too few trials to tell"
    assert (abs(observed - expected) <= allowed).all(), f"{observed}, expected {expected}"


def assert_uniform(values, count):
    """Pearson's test that the values are spread evenly, and not too evenly, over 0 to count - 1."""
    observed = np.bincount(np.ravel(values), minlength=count)
    chi_squared = ((observed - observed.mean()) ** 2).sum() / observed.mean()
    assert abs(chi_squared - (count - 1)) <= MOST_DEVIATIONS * np.sqrt(2 * (count - 1))
