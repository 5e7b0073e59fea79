import numpy as np
import pytest

from optscape.methods.tuning import AUTO, tune


def chosen(score, grids, trials=20):
    found = tune(lambda tried: np.array([score(**each) for each in tried], float), grids, trials)
    return found.candidates[found.best], found


def cliff(best):
    """Level far below the best step size, and diverging from three times it."""
    return lambda rate: np.inf if rate > 3 * best else 1 - np.exp(-abs(np.log10(rate / best)))


@pytest.mark.parametrize("best", 10 ** np.random.default_rng(0).uniform(-14, 8, 25))
def test_the_search_finds_any_range_and_leaves_no_edge(best):
    settings, found = chosen(cliff(best), {"rate": AUTO})
    assert 0.5 < settings["rate"] / best < 2
    assert found.edges == []
    assert len(found.candidates) == 20 or (len(found.candidates) > 20 and not 1e-12 < best < 1e7)


def test_each_value_of_a_given_grid_gets_its_own_step_size_within_the_same_effort():
    def ridge(rate, momentum):
        return cliff(0.1 * (1 - momentum))(rate) - momentum / 2

    settings, found = chosen(ridge, {"rate": AUTO, "momentum": [0, 0.9, 0.99]})
    assert (settings, len(found.candidates), found.edges) == ({"rate": 0.001, "momentum": 0.99}, 20, ["momentum"])


def test_two_settings_are_searched_together():
    settings, _ = chosen(lambda a, b: cliff(3e-3)(a) + abs(np.log10(b / 200)), {"a": AUTO, "b": AUTO}, 40)
    assert (settings["a"], settings["b"]) == pytest.approx((3e-3, 200), rel=0.3)


@pytest.mark.parametrize(
    ("scores", "grid", "best", "edges"),
    [
        ([3, 2, 1], [1, 2, 3], 3, ["x"]),
        ([2, 1, 3], [1, 2, 3], 2, []),
        ([1, 2, 3], [0, 2, 3], 0, []),
        ([1, 1, 1], [1, 2, 3], 2, []),
        ([np.nan, 5, np.inf], [1, 2, 3], 2, []),
        ([1, 2], ["cosine", "linear"], "cosine", []),
    ],
)
def test_a_given_grid_is_tried_whole_and_its_edges_are_flagged(scores, grid, best, edges):
    settings, found = chosen(lambda x: scores[grid.index(x)], {"x": grid})
    assert (settings["x"], found.edges, len(found.candidates)) == (best, edges, len(grid))


def test_a_search_ends_where_nothing_works_or_nothing_is_enough():
    assert np.isinf(chosen(lambda rate: np.inf, {"rate": AUTO})[1].scores).all()
    settings, found = chosen(lambda rate: 1 / rate, {"rate": AUTO})
    assert (settings, found.edges) == ({"rate": 1e12}, ["rate"])
