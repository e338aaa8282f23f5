from functools import reduce
from itertools import combinations, product

import numpy as np
import pytest

from dcx.grid import all_grids, complexity, equivalence_classes, equivalents, minimal_tree


def splits_by_recursion(H):
    if H.min() == H.max():
        return 0
    halves = (np.split(H, [k], axis) for axis in range(H.ndim) for k in range(1, H.shape[axis]))
    return 1 + min(sum(map(splits_by_recursion, pair)) for pair in halves)


def traces_by_search(most):
    """Grow every tree of up to `most` conditions on 3×3, as a set of paths from the root."""
    axes = np.indices((3, 3)).reshape(2, 9)
    masks = [test(a, k) for a in axes for k in (1, 2) for test in (np.less, np.greater_equal)]
    masks = [int(mask @ 2 ** np.arange(9)) for mask in masks]

    def region(path):
        return reduce(int.__and__, path, 511)

    fewest = {}
    trees = {frozenset([()])}
    for size in range(1, most + 1):
        trees = {
            tree | {(*path, mask)}
            for tree in trees
            for path, mask in product(tree, masks)
            if 0 != region(path) & mask != region(path) and (*path, mask) not in tree
        }
        for tree in trees:
            leaves = tree - {path[:-1] for path in tree}
            fewest.setdefault(reduce(int.__or__, map(region, leaves)), size)
    return fewest


def random_grids(*shapes):
    rng = np.random.default_rng(0)
    return [rng.integers(2, size=shape) for shape in shapes for _ in range(4)]


def painted(tree, shape):
    H = np.zeros(shape, dtype=int)
    for node in tree.walk():
        if node.label == 1:
            H[tuple(slice(*span) for span in node.box)] = 1
    return H


@pytest.mark.parametrize("H", random_grids((7,), (3, 3), (2, 5), (2, 2, 3), (2, 1, 2, 2)))
def test_splits_match_plain_recursion(H):
    assert complexity(H) == splits_by_recursion(H)


def test_traces_match_a_search_over_all_small_trees():
    fewest = traces_by_search(4)
    for code, H in enumerate(all_grids(), start=1):
        assert min(complexity(H, "traces"), 5) == fewest.get(code, 5)


@pytest.mark.parametrize("H", random_grids((6,), (4, 4), (2, 3, 3), (2, 2, 2, 2)))
def test_minimal_trees_have_the_counted_size_and_reproduce_the_grid(H):
    splits = minimal_tree(H)
    traces = minimal_tree(H, "traces")
    assert sum(bool(node.children) for node in splits.walk()) == complexity(H)
    assert len(list(traces.walk())) - 1 == complexity(H, "traces")
    assert (painted(splits, H.shape) == H).all() and (painted(traces, H.shape) == H).all()


@pytest.mark.parametrize("shape", [(9,), (20, 20), (3, 3, 3), (3,) * 6])
def test_a_chequerboard_needs_a_leaf_for_each_cell(shape):
    assert complexity(np.indices(shape).sum(axis=0) % 2) == np.prod(shape) - 1


@pytest.mark.parametrize("count", ["splits", "traces"])
def test_constant_grids_are_free_and_booleans_are_labels(count):
    assert complexity(np.ones((3, 3)), count) == complexity([[0]], count) == 0
    assert complexity([[True, False]], count) == 1


def test_equivalence_classes_partition_the_grids():
    classes = equivalence_classes(all_grids())
    assert (len(classes), sum(map(len, classes))) == (100, 510)
    assert len(equivalence_classes(all_grids(), swap_labels=True)) == 50
    assert all(len(equivalents(members[0])) == len(members) for members in classes)
    for one, other in combinations(equivalents(random_grids((2, 2, 3))[0])[:4], 2):
        assert complexity(one) == complexity(other)


@pytest.mark.parametrize(
    ("H", "count", "cause"),
    [
        ([[0, 1], [1]], "splits", "ragged"),
        ([[0, 2]], "splits", "only the labels 0 and 1"),
        ([["0", "1"]], "splits", "only the labels 0 and 1"),
        ([[0, np.nan]], "splits", "NaN"),
        ([], "splits", "empty"),
        ([[0, 1]], "cuts", "count must be"),
        (np.eye(7), "traces", "limit"),
        (np.eye(40), "splits", "limit"),
    ],
)
def test_bad_grids_are_refused(H, count, cause):
    with pytest.raises(ValueError, match=cause):
        complexity(H, count)
