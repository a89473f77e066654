"""A decision tree as flat arrays: how C4.5's tree and a forest's are stored and applied."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.table import Array
from ..io.model_files import Content, numbers

# The `feature` of a node that tests none
LEAF = -1


@dataclass(frozen=True)
class Tree:
    """Node 0 is the root. A row goes `left` if its value is at or below the threshold."""

    feature: Array
    threshold: Array
    left: Array
    right: Array
    # The training weight of each class at each node
    counts: Array

    def probabilities(self, values: Array) -> Array:
        """(row, class). A row that lacks a tested value goes both ways, as in training."""
        totals = self.counts.sum(axis=1)
        shares = self.counts / np.maximum(totals, 1e-12)[:, None]
        result = np.zeros((len(values), self.counts.shape[1]))
        pending = [(0, np.arange(len(values)), np.ones(len(values)))]
        columns = np.ascontiguousarray(values.T)
        while pending:
            node, rows, weights = pending.pop()
            if self.feature[node] == LEAF:
                result[rows] += weights[:, None] * shares[node]
                continue
            tested, limit = columns[self.feature[node]][rows], self.threshold[node]
            is_missing = np.isnan(tested)
            for child, goes in (
                (self.left[node], tested <= limit),
                (self.right[node], tested > limit),
            ):
                carried = weights
                if is_missing.any():
                    goes = goes | is_missing
                    carried = np.where(
                        is_missing, weights * totals[child] / max(totals[node], 1e-12), weights
                    )
                if goes.any():
                    pending.append((child, rows[goes], carried[goes]))
        return result

    def rules(self) -> list[tuple[dict[int, tuple[float, float]], Array]]:
        """Each leaf's limits (above, at most) by feature, and its counts. Heaviest first."""
        leaves = []
        pending: list[tuple[int, dict[int, tuple[float, float]]]] = [(0, {})]
        while pending:
            node, limits = pending.pop()
            feature, threshold = int(self.feature[node]), float(self.threshold[node])
            if feature == LEAF:
                leaves.append((limits, self.counts[node]))
                continue
            low, high = limits.get(feature, (-np.inf, np.inf))
            pending.append((self.left[node], limits | {feature: (low, min(high, threshold))}))
            pending.append((self.right[node], limits | {feature: (max(low, threshold), high)}))
        return sorted(leaves, key=lambda leaf: -leaf[1].sum())

    @classmethod
    def read(cls, content: Content, features: int, classes: int) -> Tree:
        """From a file's content, checked to be a tree over these features and classes."""
        threshold = numbers(content["threshold"], -1)
        feature, left, right = (
            numbers(content[key], len(threshold)).astype(int)
            for key in ("feature", "left", "right")
        )
        counts = numbers(content["counts"], len(threshold), classes)
        splits = np.flatnonzero(feature != LEAF)
        children = np.append(left[splits], right[splits])
        # Each node must come after its only parent, or a damaged file could loop for ever.
        is_tree = (
            np.array_equal(np.sort(children), np.arange(1, len(feature)))
            and (children > np.tile(splits, 2)).all()
        )
        if not (
            is_tree and feature.min() >= LEAF and feature.max() < features and counts.min() >= 0
        ):
            raise ValueError("a tree's nodes do not fit together")
        return cls(feature, threshold, left, right, counts)
