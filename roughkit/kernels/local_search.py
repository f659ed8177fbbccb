"""The inner loop of the local search, and the test for dominated attributes.

Both work on sets of attributes that an answer must *hit*: share an attribute with. The sets are
held twice as bits, 64 to a word. `members[s]` has a bit for each attribute of set s, and
`hit_by[a]` a bit for each set that holds attribute a.

Every set has a weight. An attribute's *gain* is the weight of the unhit sets that hold it. A chosen
one's *loss* is the weight of the sets that it alone hits. Near an answer few sets are unhit or hit
once, so both are summed anew at each use, and nothing has to be kept up to date.

Indices are cast to unsigned types, which spares Numba its test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers
from numpy import uint64 as u64

from . import EXHAUSTED, FOUND, PAUSED, helper, inline_helper, non_allocating_kernel
from .arrays import Floats, Ints, Words

# The places in `Walk.cursor`.
SIZE = 0  # how many attributes are chosen
STEP = 1  # the number of the current step
WORK = 2  # so far, counted roughly in words read

BARRED_STEPS = 2  # a dropped attribute may not come back in this step or the next
STEPS_PER_START = 1000  # then all attributes are dropped, but the weights stay
WORK_PER_GAIN = 8  # of adding a weight to the gains of one word's attributes
SETS_FOR_RIVALS = 24  # see `_is_dominated`


class Sets(NamedTuple):
    """Of the sets for which these arrays have room, the first `used` are filled in."""

    members: Words
    hit_by: Words
    weights: Ints
    used: int


class Walk(NamedTuple):
    """Where the local search stands."""

    costs: Floats  # of each attribute
    chosen: Ints  # chosen[: cursor[SIZE]], in the order of their adding
    touched: Ints  # the step in which each attribute was last added or dropped
    cursor: Ints
    unhit: Words  # a bit for each set that no chosen attribute hits
    hit_twice: Words  # and for each that two or more hit
    gains: Ints  # that of attribute a is gains[a // 64, a % 64]


_trailing_zeros: Any = numbers.trailing_zeros  # the processor's own instruction


@helper
def _first_place(w: int, word: np.uint64) -> np.uint64:
    """The place of the word's lowest 1 bit, in a row of bits of which it is word number w."""
    return u64(64 * w) + u64(_trailing_zeros(word))


@non_allocating_kernel
def index_sets(members: Words, hit_by: Words, low: int, high: int) -> None:
    """Enter the sets members[low:high] in `hit_by`, whose bits for them must be 0."""
    for w in range(members.shape[1]):
        for s in range(low, high):
            word = members[s, w]
            while word:
                hit_by[_first_place(w, word), u64(s >> 6)] |= u64(1) << u64(s & 63)
                word &= word - u64(1)  # clears the lowest 1 bit


@inline_helper
def _words_in_use(sets: Sets) -> int:
    return (sets.used + 63) >> 6


@inline_helper
def _mark_hits(sets: Sets, walk: Walk) -> bool:
    """Fill in `unhit` and `hit_twice`. Returns whether any set is unhit."""
    words = _words_in_use(sets)
    unhit = walk.unhit
    hit_twice = walk.hit_twice
    for w in range(words):
        unhit[w] = ~u64(0)
        hit_twice[w] = 0
    for k in range(walk.cursor[SIZE]):
        hit = sets.hit_by[walk.chosen[k]]
        for w in range(words):
            hit_twice[w] |= hit[w] & ~unhit[w]
            unhit[w] &= ~hit[w]
    if sets.used & 63:  # the last word has bits to spare
        unhit[words - 1] &= (u64(1) << u64(sets.used & 63)) - u64(1)
    walk.cursor[WORK] += (walk.cursor[SIZE] + 1) * (words + 16)

    any_unhit = u64(0)
    for w in range(words):
        any_unhit |= unhit[w]
    return any_unhit != 0


@inline_helper
def _add_to_gains(gains: Ints, members: Words, weight: int) -> None:
    for w in range(len(members)):
        word = members[w]
        if word:
            for bit in range(gains.shape[1]):  # with 64 written here, it is not vectorised
                gains[w, bit] += weight * np.int64((word >> u64(bit)) & u64(1))


@inline_helper
def _best_to_add(sets: Sets, walk: Walk, budget_left: float) -> int:
    """The attribute of most gain per cost that fits the budget and is not barred, or -1.

    Ties go to the one longest untouched.
    """
    gains = walk.gains
    for w in range(len(gains)):
        for bit in range(gains.shape[1]):
            gains[w, bit] = 0
    for w in range(_words_in_use(sets)):
        word = walk.unhit[w]
        while word:
            s = _first_place(w, word)
            _add_to_gains(gains, sets.members[s], sets.weights[s])
            walk.cursor[WORK] += WORK_PER_GAIN * (len(gains) + 1)
            word &= word - u64(1)
    walk.cursor[WORK] += 2 * len(walk.costs)

    best = -1
    best_gain = 0
    best_cost = 1.0
    for a in range(len(walk.costs)):
        gain = gains[u64(a >> 6), u64(a & 63)]
        cost = walk.costs[a]
        lead = gain * best_cost - best_gain * cost  # compares the two ratios without dividing
        if lead < 0 or gain == 0 or cost > budget_left:
            continue
        if walk.cursor[STEP] - walk.touched[a] < BARRED_STEPS:
            continue
        if best < 0 or lead > 0 or walk.touched[a] < walk.touched[best]:
            best = a
            best_gain = gain
            best_cost = cost
    return best


@inline_helper
def _loss(sets: Sets, walk: Walk, a: int) -> int:
    loss = 0
    for w in range(_words_in_use(sets)):
        word = sets.hit_by[a, w] & ~walk.hit_twice[w]
        while word:
            loss += sets.weights[_first_place(w, word)]
            walk.cursor[WORK] += 4
            word &= word - u64(1)
    walk.cursor[WORK] += 2 * _words_in_use(sets)
    return loss


@inline_helper
def _drop_one(sets: Sets, walk: Walk) -> None:
    """Drop the attribute of least loss per cost, and the oldest on a tie.

    The one last added stays, unless it is alone.
    """
    chosen = walk.chosen
    size = walk.cursor[SIZE]
    worst = 0
    least = np.inf
    for k in range(size - 1):
        loss_per_cost = _loss(sets, walk, chosen[k]) / walk.costs[chosen[k]]
        if loss_per_cost < least:
            worst = k
            least = loss_per_cost
    walk.touched[chosen[worst]] = walk.cursor[STEP]
    for k in range(worst, size - 1):
        chosen[k] = chosen[k + 1]
    walk.cursor[SIZE] -= 1


@inline_helper
def _raise_unhit_weights(sets: Sets, walk: Walk) -> None:
    for w in range(_words_in_use(sets)):
        word = walk.unhit[w]
        while word:
            sets.weights[_first_place(w, word)] += 1
            word &= word - u64(1)


@non_allocating_kernel
def next_answer(
    sets: Sets, walk: Walk, cheapest: float, budget: float, last_step: int, pause_at: int
) -> int:
    """Walk on to a choice of attributes that hits every set within the budget, and return FOUND.

    The caller then lowers the budget, or adds sets that the choice misses. It returns EXHAUSTED
    after `last_step`, and PAUSED once its work reaches `pause_at`. `cheapest` is the least cost of
    an attribute that is in a set, and is above 0.

    A step drops attributes until the cheapest one would fit, adds attributes while any fits, and
    raises the weights of the sets that are still unhit. Each turn of the loop drops or adds one.
    """
    cursor = walk.cursor
    has_room = True  # False from the end of a step until enough has been dropped
    while cursor[WORK] < pause_at or not has_room:
        any_unhit = _mark_hits(sets, walk)
        budget_left = budget
        for k in range(cursor[SIZE]):
            budget_left -= walk.costs[walk.chosen[k]]

        if not any_unhit and budget_left >= 0:
            return FOUND
        if budget_left >= cheapest:
            has_room = True
            a = _best_to_add(sets, walk, budget_left)
            if a >= 0:
                walk.chosen[cursor[SIZE]] = a
                walk.touched[a] = cursor[STEP]
                cursor[SIZE] += 1
                continue
        if has_room:  # but nothing can be added, so the step ends
            if cursor[STEP] >= last_step or cheapest > budget:
                return EXHAUSTED
            _raise_unhit_weights(sets, walk)
            cursor[STEP] += 1
            has_room = False
            # Dropping little by little may never make room for an expensive attribute.
            if cursor[STEP] % STEPS_PER_START == 0:
                cursor[SIZE] = 0
        if cursor[SIZE]:
            _drop_one(sets, walk)
    return PAUSED


@non_allocating_kernel
def drop_dominated(sets: Sets, costs: Floats, attributes: Ints, kept: Words, rivals: Words) -> None:
    """Take out of the set `kept`, in turn, each of the attributes that one still there dominates.

    That is one which costs no more, and is in every set that holds the attribute. `rivals` is room
    for one set.
    """
    for a in attributes:
        own_bit = u64(1) << u64(a & 63)
        kept[a >> 6] &= ~own_bit
        if not _is_dominated(sets, costs, a, kept, rivals):
            kept[a >> 6] |= own_bit


@inline_helper
def _is_dominated(sets: Sets, costs: Floats, a: int, others: Words, rivals: Words) -> bool:
    """Whether one of the others dominates attribute a.

    A few of a's sets, read whole, rule out nearly every rival. Those left are compared one by one.
    """
    for w in range(len(rivals)):
        rivals[w] = others[w]
    sets_read = 0
    for h in range(_words_in_use(sets)):
        word = sets.hit_by[a, h]
        while word and sets_read < SETS_FOR_RIVALS:
            members = sets.members[_first_place(h, word)]
            for w in range(len(rivals)):
                rivals[w] &= members[w]
            sets_read += 1
            word &= word - u64(1)

    for w in range(len(rivals)):
        word = rivals[w]
        while word:
            rival = _first_place(w, word)
            if costs[rival] <= costs[a] and _is_within(sets.hit_by[a], sets.hit_by[rival]):
                return True
            word &= word - u64(1)
    return False


@inline_helper
def _is_within(inner: Words, outer: Words) -> bool:
    w = 0
    while w < len(inner) and not inner[w] & ~outer[w]:
        w += 1
    return w == len(inner)
