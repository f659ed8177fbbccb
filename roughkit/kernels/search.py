"""The two exact searches. A set of attributes is a row of 64-bit words, a bit for each.

Both are depth-first and resumable: the caller owns their arrays. `cursor` holds the depth, whether that node is yet
to be examined, and the nodes and steps so far. `limits` holds the budget and the least cost cut off for exceeding it.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64
from numba.extending import intrinsic
from numpy import uint64 as u64

from . import EXHAUSTED, FOUND, PAUSED, SLICE, kernel, part, step, walker

DEPTH, FRESH, NODES, STEPS = range(4)
BUDGET, BEYOND = range(2)
LONG = (
    10**6
)  # nodes, after which `hit` looks one attribute ahead; a shorter search has little to gain


class Walk(NamedTuple):
    """Where a search stands. At depth d it has spent spent[d], and what is still unmet begins at start[d]."""

    costs: np.ndarray
    limits: np.ndarray
    cursor: np.ndarray
    spent: np.ndarray
    start: np.ndarray


class Branches(NamedTuple):
    """The open nodes of `hit`. The node at depth d has taken the attributes path[:d], may still take those in
    allowed[d], and has yet to branch on those in pending[d], lowest `rank` first. `scratch` has room for a list of
    attributes, a cost for each, and a set."""

    rank: np.ndarray
    path: np.ndarray
    allowed: np.ndarray
    pending: np.ndarray
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray]


class Conflicts(NamedTuple):
    """`pairs` has a row for each pair (x, y) of rows with different decisions: `compare`'s three sets, and then x.
    The rest are the relation's weights and allowance, and how many rows a set may lose."""

    pairs: np.ndarray
    rule: tuple[np.ndarray, float]
    spare: int


# A node of `branch` has four arrays. `chosen` is the attributes taken, and `possible` those taken or undecided.
# live[start[d]:] lists the pairs that no taken attribute distinguishes. `stamp` has the node at which each row was last
# found lost.
Node = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@intrinsic
def _popcount(context: Any, word: Any) -> Any:
    return int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@part
def _lowest(word: np.uint64) -> int:
    return _popcount(~word & (word - u64(1)))  # type: ignore[call-arg]


@part
def _bit(a: int) -> np.uint64:
    return u64(1) << u64(a & 63)


@step
def _has(words: np.ndarray, a: int) -> bool:
    return words[u64(a >> 6)] & _bit(a) != 0


@step
def _overlap(one: np.ndarray, other: np.ndarray) -> int:
    """How many attributes two sets share. The first word stands apart, since most tables need no loop."""
    count: int = _popcount(one[0] & other[0])  # type: ignore[call-arg]
    for w in range(1, len(one)):
        count += _popcount(one[w] & other[w])
    return count


@step
def _shared(one: np.ndarray, other: np.ndarray, members: np.ndarray) -> int:
    """List in `members` the attributes that two sets share. Returns how many."""
    count = 0
    for w in range(len(one)):
        word = one[w] & other[w]
        while word:
            members[u64(count)] = 64 * w + _lowest(word)
            word, count = word & (word - u64(1)), count + 1
    return count


@kernel
def compare(codes: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Per pair, the attributes on which the rows differ, those known for x, and those known for x alone."""
    sets = np.zeros((3, len(xs), (len(codes) + 63) >> 6), u64)
    differ, known, lacking = sets[0], sets[1], sets[2]
    for a in range(len(codes)):
        for p in range(len(xs)):
            mine, other = codes[a, xs[p]], codes[a, ys[p]]
            differ[p, a >> 6] |= _bit(a) * u64((mine != other) & ((mine | other) >= 0))
            known[p, a >> 6] |= _bit(a) * u64(mine >= 0)
            lacking[p, a >> 6] |= _bit(a) * u64((mine >= 0) & (other < 0))
    return sets


@kernel
def absorb(sets: np.ndarray, order: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` of the sets, taken in this order, skipping each that contains one already taken."""
    kept, sizes, count = np.empty((most, sets.shape[1]), u64), np.empty(most, np.int64), 0
    for s in order:
        k = 0
        while k < count < most and _overlap(kept[k], sets[s]) < sizes[k]:
            k += 1
        if k == count < most:
            for w in range(
                sets.shape[1]
            ):  # to assign a whole row takes three seconds more to compile
                kept[count, w] = sets[s, w]
            sizes[count], count = _overlap(sets[s], sets[s]), count + 1
    return kept[:count]


# A path hits a set when it has one of the set's attributes. The sets are kept in the order in which the path hits
# them, so that those still unhit at depth d are sets[start[d]:].


@step
def _packing_bound(
    unhit: np.ndarray, first: int, allowed: np.ndarray, costs: np.ndarray, scratch: Any
) -> float:
    """A lower bound on hitting all the sets: each in turn, after `first`, pays the least cost `left` among its
    attributes, and takes that much off them all. A set with an attribute that is fully paid pays nothing."""
    members, left, paid = scratch
    bound, paid[:] = 0.0, 0
    for a in range(len(costs)):
        left[a] = costs[a]
    for turn in range(-1, len(unhit)):
        words = unhit[u64(first if turn < 0 else turn)]
        if not _overlap(words, paid):
            attributes, least = members[: _shared(words, allowed, members)], np.inf
            for a in attributes:
                least = min(least, left[a])
            for a in attributes:
                left[a] -= least
                paid[a >> 6] |= _bit(a) * u64(left[a] <= 0)
            bound += least
    return bound


@step
def _more_needed(unhit: np.ndarray, a: int, allowed: np.ndarray, look_ahead: bool) -> int:
    """At least how many attributes must follow a: 0 if it hits all the sets; 2 if we look ahead, and no allowed
    attribute is in all that it misses; otherwise 1."""
    first = 0
    while first < len(unhit) and _has(unhit[first], a):
        first += 1
    if first == len(unhit) or not look_ahead:
        return 0 if first == len(unhit) else 1
    for w in range(len(allowed)):
        partners, s = allowed[w], first
        while partners and s < len(unhit):
            partners, s = partners if _has(unhit[u64(s)], a) else partners & unhit[u64(s), w], s + 1
        if partners:
            return 1
    return 2


@step
def _examine(
    sets: np.ndarray, minimal: bool, walk: Walk, branches: Branches, d: int, cheapest: float
) -> None:
    """Give a new node its branches. Any answer has an attribute of the smallest unhit set, so they are those; but for
    any that cannot lead to an answer within the budget, which are barred below the node."""
    costs, limits, cursor, spent, start = walk
    unhit, allowed, members = sets[start[d] :], branches.allowed[d], branches.scratch[0]
    smallest, fewest, floor = 0, len(costs) + 1, spent[d]
    for s in range(len(unhit)):
        if _overlap(unhit[s], allowed) < fewest:
            smallest, fewest = s, _overlap(unhit[s], allowed)
    if fewest and not minimal and spent[d] + 2 * cheapest <= limits[BUDGET]:
        floor += _packing_bound(unhit, int(smallest), allowed, costs, branches.scratch)
    for a in members[: _shared(unhit[smallest], allowed, members)]:
        look_ahead = (
            cursor[NODES] > LONG and cheapest <= limits[BUDGET] - spent[d] - costs[a] < 2 * cheapest
        )
        bound = max(
            floor, spent[d] + costs[a] + cheapest * _more_needed(unhit, a, allowed, look_ahead)
        )
        if bound <= limits[BUDGET]:
            branches.pending[d, a >> 6] |= _bit(a)
        else:
            limits[BEYOND] = min(limits[BEYOND], bound)
            allowed[a >> 6] ^= _bit(a)


@step
def _best_ranked(words: np.ndarray, rank: np.ndarray, members: np.ndarray) -> int:
    """The set's attribute of lowest rank, or -1 if it is empty."""
    best = -1
    for a in members[: _shared(words, words, members)]:
        best = a if best < 0 or rank[a] < rank[best] else best
    return best


@step
def _move_hit_to_front(unhit: np.ndarray, a: int) -> int:
    """Returns how many of the sets hold attribute a."""
    count = 0
    for s in range(
        len(unhit)
    ):  # every set is swapped, which beats a branch: an unhit one trades places with another
        is_hit, words, front = _has(unhit[s], a), unhit[s], unhit[u64(count)]
        words[0], front[0] = front[0], words[0]
        for w in range(1, len(words)):
            words[w], front[w] = front[w], words[w]
        count += is_hit
    return count


@step
def _all_needed(sets: np.ndarray, start: np.ndarray, path: np.ndarray, later: np.ndarray) -> bool:
    """Whether each attribute on the path is the first to hit some set that no later one hits."""
    later[:] = 0
    for d in range(len(path) - 1, -1, -1):
        s = start[d]
        while s < start[d + 1] and _overlap(sets[u64(s)], later):
            s += 1
        if s == start[d + 1]:
            return False
        later[path[d] >> 6] |= _bit(path[d])
    return True


@walker
def hit(sets: np.ndarray, minimal: bool, walk: Walk, branches: Branches) -> int:
    """Go on to the next path that hits every set within the budget. At any FOUND the caller can append sets that the
    path misses, and the search goes on below it.

    To meet no path twice, a branch bars the attributes of the branches before it. With `minimal` it bars those after
    it, and no attribute may be spare: that is Murakami and Uno's (2014) MMCS. Subsets then come first, so a path that
    is cut off holds an answer already found, and sets learnt later bring none back (Birnick and others, 2020).
    """
    costs, limits, cursor, spent, start = walk
    rank, path, allowed, pending, (members, _, later) = branches
    stop, cheapest = cursor[STEPS] + SLICE, min(costs)
    while cursor[DEPTH] >= 0 and cursor[STEPS] <= stop:
        d = cursor[DEPTH]
        cursor[STEPS] += (len(sets) - start[d] + 16) * sets.shape[1]
        if cursor[FRESH]:
            cursor[NODES] += 1
            pending[d] = 0
            if start[d] == len(sets):
                return FOUND
            _examine(sets, minimal, walk, branches, d, cheapest)
        a, cursor[FRESH] = _best_ranked(pending[d], rank, members), 0
        if a < 0:  # no branch is left, so back up
            cursor[DEPTH] -= 1
            continue
        pending[d, a >> 6] ^= _bit(a)
        allowed[d, a >> 6] ^= _bit(a)
        path[d], spent[d + 1] = a, spent[d] + costs[a]
        if (
            spent[d + 1] > limits[BUDGET]
        ):  # the budget has fallen to an answer's cost since this node was examined
            continue
        start[d + 1] = start[d] + _move_hit_to_front(sets[start[d] :], a)
        if not minimal or _all_needed(sets, start, path[: d + 1], later):
            for w in range(sets.shape[1]):
                allowed[d + 1, w] = allowed[d, w] & ~pending[d, w] if minimal else allowed[d, w]
            allowed[d, a >> 6] |= _bit(a) * u64(minimal)
            cursor[DEPTH], cursor[FRESH] = d + 1, 1
    return EXHAUSTED if cursor[DEPTH] < 0 else PAUSED


@walker
def hit_many(
    sets: np.ndarray, walk: Walk, branches: Branches, columns: np.ndarray, ends: np.ndarray
) -> int:
    """The next minimal paths, in column order: the k-th is columns[ends[k]:ends[k + 1]]. Returns how many."""
    count, taken = 0, branches.scratch[2]
    while count + 1 < len(ends) and hit(sets, True, walk, branches) == FOUND:
        taken[:], walk.cursor[FRESH] = 0, 0
        for a in branches.path[: walk.cursor[DEPTH]]:
            taken[a >> 6] |= _bit(a)
        ends[count + 1], count = (
            ends[count] + _shared(taken, taken, columns[ends[count] :]),
            count + 1,
        )
    return count


@step
def _weigh(word: np.uint64, weights: np.ndarray, w: int) -> float:
    total = 0.0
    while word:
        total += weights[64 * w + _lowest(word)]
        word &= word - u64(1)
    return total


@step
def _loses_too_many(conflicts: Conflicts, node: Node, first: int, number: int) -> bool:
    """Whether every subset below this node loses more rows than it may, by the pairs live[first:].

    A pair's x is lost if no possible attribute distinguishes the two, even with every undecided one that y lacks
    weighing against y.
    """
    pairs, (weights, allowance), spare = conflicts
    chosen, possible, live, stamp = node
    lost, width = 0, len(chosen)
    for p in live[first:]:
        pair = pairs[p]
        if _overlap(possible, pair) or stamp[pair[-1]] == number:
            continue
        known, lacking, short, whole = pair[width:], pair[2 * width :], 0.0, 0.0
        for w in range(width if _overlap(possible, lacking) else 0):
            short += _weigh(lacking[w] & possible[w], weights, w)
            whole += _weigh((known[w] & chosen[w]) | (lacking[w] & possible[w]), weights, w)
        if short <= allowance * whole:
            stamp[pair[-1]] = number
            lost += 1
            if lost > spare:
                return True
    return False


@step
def _set_aside(pairs: np.ndarray, live: np.ndarray, a: int) -> int:
    """`_move_hit_to_front` for the pairs' numbers, since whole pairs take three times as long to swap."""
    count = 0
    for k, p in enumerate(live):
        live[k], live[u64(count)] = live[u64(count)], p
        count += _has(pairs[p], a)
    return count


@walker
def branch(conflicts: Conflicts, order: np.ndarray, walk: Walk, node: Node) -> int:
    """Go on to the next subset within the budget that the conflicts do not rule out. No monotonicity is assumed.

    Attributes are decided in `order`, out before in. The caller can append conflicts at any FOUND.
    """
    costs, limits, cursor, spent, start = walk
    chosen, possible, live, _ = node
    d, stop = cursor[DEPTH], cursor[STEPS] + SLICE
    while cursor[STEPS] <= stop:
        if not cursor[FRESH]:  # back up to the deepest attribute left out, and take it
            d -= 1
            while d >= 0 and _has(chosen, order[d]):
                chosen[order[d] >> 6] ^= _bit(order[d])
                d -= 1
            if d < 0:
                return EXHAUSTED
            a = order[d]
            possible[a >> 6] |= _bit(a)
            spent[d + 1] = spent[d] + costs[a]
            if spent[d + 1] > limits[BUDGET]:
                limits[BEYOND] = min(limits[BEYOND], spent[d + 1])
                continue
            chosen[a >> 6] |= _bit(a)
            start[d + 1] = start[d] + _set_aside(conflicts.pairs, live[start[d] :], a)
            d += 1
        cursor[DEPTH], cursor[FRESH] = d, 0
        cursor[NODES] += 1
        cursor[STEPS] += (len(live) - start[d]) * len(chosen) + len(order)
        # Taking an attribute seldom loses a row, so the next node can look for both.
        just_taken = 0 < d < len(order) and _has(chosen, order[d - 1])
        if not just_taken and _loses_too_many(conflicts, node, start[d], cursor[NODES]):
            continue
        if d == len(order):
            return FOUND
        possible[order[d] >> 6] ^= _bit(order[d])  # leave the next attribute out
        spent[d + 1], start[d + 1] = spent[d], start[d]
        d += 1
        cursor[DEPTH], cursor[FRESH] = d, 1
    return PAUSED
