"""C4.5 (release 8) on numeric attributes: gain ratio, fractional missing values, and pruning."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtri, xlogy

from ..core.parallel import map_jobs
from ..core.progress import Progress
from ..core.table import Array
from .tree import LEAF, Tree

# Values closer than this are not parted.
_RESOLUTION = 1e-5
# Growing and pruning are recursive, and must stay within Python's limit.
_DEEPEST = 150


@dataclass(slots=True)
class _Node:
    rows: Array
    weights: Array
    counts: Array
    feature: int = LEAF
    threshold: float = 0.0
    children: tuple[_Node, ...] = ()
    # As estimated for unseen rows, once the node has been pruned
    errors: float = 0.0


def grow_c45(
    values: Array,
    labels: Array,
    class_count: int,
    confidence: float = 0.25,
    min_leaf: int = 2,
    progress: Progress | None = None,
) -> Tree:
    """A pruned tree for values (row, attribute) and labels that count from 0.

    A lower `confidence` prunes harder. `min_leaf` is the fewest rows on each side of a split.
    """
    progress = progress or Progress()
    grower = _Grower(values, labels, class_count, confidence, min_leaf, progress)
    order = map_jobs(partial(np.argsort, kind="stable"), list(grower.columns), progress.part(0, 0))
    root, _ = grower.grow(np.array(order), np.ones(len(labels)), 0)
    grower.prune(root)
    return _flatten(root)


class _Grower:
    def __init__(
        self,
        values: Array,
        labels: Array,
        class_count: int,
        confidence: float,
        min_leaf: int,
        progress: Progress,
    ) -> None:
        self.columns, self._labels = np.ascontiguousarray(values.T), labels
        self._classes, self._min_leaf, self._progress = np.arange(class_count), min_leaf, progress
        self._confidence, self._z = confidence, float(ndtri(1 - confidence))
        self._has_missing = bool(np.isnan(values).any())
        self._sorted = np.sort(self.columns, axis=1)
        self._features = np.arange(len(self.columns))
        # Without missing values every count is whole, so n ln n can be looked up.
        self._table = xlogy(*[np.arange(len(labels) + 1)] * 2)
        self._weight_of, self._side_of = np.ones(len(labels)), np.zeros(len(labels), dtype=bool)

    def grow(self, order: Array, weights: Array, depth: int) -> tuple[_Node, float]:
        """A subtree and its training errors. `order` has its rows sorted by each attribute."""
        self._progress.check()
        node = self._node(order[0], weights)
        total = float(node.counts.sum())
        as_leaf = total - float(node.counts.max())
        if (
            as_leaf < 1e-6
            or total < 2 * self._min_leaf
            or depth == _DEEPEST
            or not self._choose_split(node, order, total)
        ):
            return node, as_leaf
        self._progress.check()
        grown = []
        for goes, carried in self._route(node, node.rows, weights):
            self._side_of[node.rows] = goes
            grown.append(
                self.grow(
                    order[self._side_of[order]].reshape(len(order), -1), carried[goes], depth + 1
                )
            )
        errors = grown[0][1] + grown[1][1]
        if errors >= as_leaf - 1e-3:
            node.feature = LEAF
            return node, as_leaf
        node.children = grown[0][0], grown[1][0]
        return node, errors

    def _node(self, rows: Array, weights: Array) -> _Node:
        return _Node(rows, weights, np.bincount(self._labels[rows], weights, len(self._classes)))

    def _choose_split(self, node: _Node, order: Array, total: float) -> bool:
        values = self.columns[self._features[:, None], order]
        members = self._labels[order] == self._classes[node.counts > 0, None, None]
        if self._has_missing:
            self._weight_of[node.rows] = node.weights
            left = np.cumsum(
                members * np.where(np.isnan(values), 0.0, self._weight_of[order]), axis=2
            )
            left_total = left.sum(axis=0)
        else:
            left = np.cumsum(members, axis=2)
            left_total = np.arange(1, order.shape[1] + 1)[None]
        known, known_total = left[:, :, -1:], left_total[:, -1:]
        min_side = (
            np.clip(0.1 * known_total / len(self._classes), self._min_leaf, max(25, self._min_leaf))
            - 1e-6
        )
        right_total = known_total - left_total
        allowed = (values[:, :-1] + _RESOLUTION < values[:, 1:]) & (
            (left_total >= min_side) & (right_total >= min_side)
        )[:, :-1]
        cuts = allowed.sum(axis=1)
        if not cuts.any():
            return False

        self._progress.check()
        entropy = self._entropy_term
        sides = entropy(left_total) + entropy(right_total)
        # The information left after each cut, negated, times the weight
        purity = (entropy(left) + entropy(known - left)).sum(axis=0) - sides
        best = np.where(allowed, purity[:, :-1], -np.inf).argmax(axis=1)
        before = entropy(known_total[:, 0]) - entropy(known[:, :, 0]).sum(axis=0)
        # Choosing among many cuts costs the information needed to name one.
        gains = (before + purity[self._features, best] - np.log(np.maximum(cuts, 1))) / (
            total * math.log(2)
        )
        is_valid = (cuts > 0) & (gains > 1e-6)
        if not is_valid.any():
            return False
        unknown = np.maximum(total - known_total[:, 0], 0)
        split = (
            total * math.log(total)
            - sides[self._features % len(sides), best]
            - xlogy(unknown, unknown)
        )
        is_valid &= gains >= gains[is_valid].mean() - 1e-3
        feature = int(np.where(is_valid, gains / np.maximum(split, 1e-12), -1).argmax())
        # The threshold is a value that occurs: the highest at or below the middle of the gap.
        middle = values[feature, best[feature] : best[feature] + 2].mean()
        node.feature = feature
        node.threshold = float(
            self._sorted[feature, np.searchsorted(self._sorted[feature], middle, "right") - 1]
        )
        return True

    def _entropy_term(self, weights: Array) -> Array:
        if weights.dtype.kind == "i":
            return np.asarray(self._table.take(weights))
        return np.asarray(weights * np.log(np.maximum(weights, 1e-300)))

    def _route(self, node: _Node, rows: Array, weights: Array) -> list[tuple[Array, Array]]:
        """For each side, the rows that go there and the weight that they carry."""
        tested = self.columns[node.feature][rows]
        goes_left = tested <= node.threshold
        if not self._has_missing:
            return [(goes_left, weights), (~goes_left, weights)]
        is_missing = np.isnan(tested)
        known = weights[~is_missing].sum()
        share = weights[goes_left].sum() / known if known else 0.5
        return [
            (goes_left | is_missing, np.where(is_missing, weights * share, weights)),
            (~goes_left, np.where(is_missing, weights * (1 - share), weights)),
        ]

    def prune(self, node: _Node) -> None:
        """Replace a subtree by a leaf, or by its larger branch, if that should err no more."""
        self._progress.check()
        node.errors = self._estimated_errors(node.counts)
        if not node.children:
            return
        for child in node.children:
            self.prune(child)
        as_tree = node.children[0].errors + node.children[1].errors
        larger, smaller = sorted(node.children, key=lambda child: -child.counts.sum())
        as_branch = self._errors_with(larger, smaller.rows, smaller.weights)
        if node.errors <= min(as_tree, as_branch) + 0.1:
            node.feature, node.children = LEAF, ()
        elif as_branch <= as_tree + 0.1:
            node.feature, node.threshold, node.children = (
                larger.feature,
                larger.threshold,
                larger.children,
            )
            self._redistribute(node)
            self.prune(node)
        else:
            node.errors = as_tree

    def _errors_with(self, node: _Node, rows: Array, weights: Array) -> float:
        """A subtree's estimated errors if it had these rows as well as its own."""
        if not len(rows):
            return node.errors
        if not node.children:
            return self._estimated_errors(node.counts + self._node(rows, weights).counts)
        sides = zip(node.children, self._route(node, rows, weights), strict=True)
        return sum(
            self._errors_with(child, rows[goes], carried[goes]) for child, (goes, carried) in sides
        )

    def _redistribute(self, node: _Node) -> None:
        if node.children:
            for child, (goes, carried) in zip(
                node.children, self._route(node, node.rows, node.weights), strict=True
            ):
                child.rows, child.weights = node.rows[goes], carried[goes]
                child.counts = self._node(child.rows, child.weights).counts
                self._redistribute(child)

    def _estimated_errors(self, counts: Array) -> float:
        """The upper confidence limit of a leaf's errors."""
        weights = counts.tolist()
        total = sum(weights)
        return self._upper_limit(total, total - max(weights)) if total > 1e-6 else 0.0

    def _upper_limit(self, total: float, errors: float) -> float:
        if errors < 1:
            at_none = total * (1 - self._confidence ** (1 / total))
            return float(
                at_none + errors * (max(self._upper_limit(total, 1.0), 1.0) - at_none)
                if errors
                else at_none
            )
        if errors + 0.5 >= total:
            return total
        rate, square = (errors + 0.5) / total, self._z**2 / total
        spread = self._z * math.sqrt((rate - rate**2 + square / 4) / total)
        return total * (rate + square / 2 + spread) / (1 + square)


def _flatten(root: _Node) -> Tree:
    nodes, links = [root], []
    for node in nodes:
        links.append((len(nodes), len(nodes) + 1) if node.children else (0, 0))
        nodes += node.children
    left, right = np.array(links).T
    feature, threshold = (
        np.array([n.feature for n in nodes]),
        np.array([n.threshold for n in nodes]),
    )
    return Tree(feature, threshold, left, right, np.array([node.counts for node in nodes]))
