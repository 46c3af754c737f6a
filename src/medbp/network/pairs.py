"""Counting well-ranked pairs of rows in n log n time, for Harrell's C and its kin."""

import numpy as np

from medbp.network.compiling import Array, Integers, kernel


@kernel
def weigh_later_rows(stage: Array, latest_first: Integers, rank: Integers, weight: Array) -> tuple[Array, Array]:
    """For each row, the weight of later rows of lower rank (equal ranks count half), and of all later rows."""
    n = len(stage)
    lower, later = np.zeros(n), np.zeros(n)
    tree, at_rank = np.zeros(n + 1), np.zeros(n)  # a Fenwick tree of the weight seen so far, by rank
    added, total = 0, 0.0
    for row in latest_first:
        while stage[latest_first[added]] > stage[row]:
            other = latest_first[added]
            at_rank[rank[other]] += weight[other]
            total += weight[other]
            node = rank[other] + 1
            while node <= n:
                tree[node] += weight[other]
                node += node & -node
            added += 1
        lower[row], later[row] = at_rank[rank[row]] / 2, total
        node = rank[row]
        while node > 0:
            lower[row] += tree[node]
            node -= node & -node
    return lower, later
