"""The inner loops of the two exact searches. docs/exact-search.md works through an example.

They share a file because they share the helpers on sets, and a kernel may call only its own file.

**Sets.** An attribute is a column number, `a`. A set of attributes is an array of 64-bit words,
in which attribute a is bit a % 64 (`a & 63`) of word a // 64 (`a >> 6`). Several sets are the rows
of a matrix. A choice of attributes *hits* a set when it has at least one of the set's attributes.

**Searches.** Both go depth first through a tree of choices, within a budget for the total cost of
the attributes taken. The caller owns all their arrays, so a search can return and be called again
to go on. It returns FOUND at a subset that it cannot rule out, EXHAUSTED at the end of the tree,
and PAUSED after SLICE steps of work, so that Python hears time limits and Ctrl-C.

**Speed.** An index is cast to `u64` in the hottest loops, which spares Numba's test for a negative
one. `bit * u64(condition)` stands for an `if` whose outcome the processor could not predict.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64
from numba.extending import intrinsic
from numpy import uint64 as u64

from . import (
    EXHAUSTED,
    FOUND,
    PAUSED,
    SLICE,
    helper,
    inline_helper,
    kernel,
    non_allocating_kernel,
)

# The places in `Progress.cursor`.
DEPTH = 0  # of the current node
UNEXAMINED = 1  # 1 if the current node is yet to be examined; 0 to move on from it
NODES = 2  # how many have been examined
STEPS = 3  # the work so far, counted roughly in words read
LOOKS_AHEAD_FROM = 4  # the count of nodes after which `next_hitting_set` looks ahead

# The places in `Progress.limits`.
BUDGET = 0
CHEAPEST_CUT = 1  # the least cost of any branch that was cut for exceeding the budget

LOOK_AHEAD_AFTER = 10**6  # nodes; a shorter search has little to gain from looking ahead
NODE_OVERHEAD = 16  # a node takes as many steps as this many sets, besides its own sets
PARTNER_STEPS = 4  # for each word of a set, in seeking a partner


class Progress(NamedTuple):
    """Where either search stands."""

    costs: np.ndarray  # of each attribute
    limits: np.ndarray  # at BUDGET and CHEAPEST_CUT
    cursor: np.ndarray  # at DEPTH, UNEXAMINED, NODES, STEPS and LOOKS_AHEAD_FROM
    spent: np.ndarray  # spent[d] is the cost of the attributes taken above depth d
    start: np.ndarray  # the sets or pairs from start[d] on are those not yet hit at depth d


# Sets of attributes


def _popcount_instruction(typing_context: Any, word_type: Any) -> Any:
    """Tell Numba to count a word's 1 bits by the processor's own instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return int64(word_type), generate


_popcount: Any = intrinsic(_popcount_instruction)


@helper
def _lowest_bit(word: np.uint64) -> int:
    """The place of the lowest 1 bit, found by counting the 0 bits below it."""
    return _popcount(~word & (word - u64(1)))


@helper
def _bit(a: int) -> np.uint64:
    """Attribute a's bit within its word."""
    return u64(1) << u64(a & 63)


@inline_helper
def _has(words: np.ndarray, a: int) -> bool:
    return words[u64(a >> 6)] & _bit(a) != 0


@inline_helper
def _add(words: np.ndarray, a: int) -> None:
    words[u64(a >> 6)] |= _bit(a)


@inline_helper
def _remove(words: np.ndarray, a: int) -> None:
    words[u64(a >> 6)] &= ~_bit(a)


@inline_helper
def _count_shared(one: np.ndarray, other: np.ndarray) -> int:
    """How many attributes two sets share. Any words of `other` beyond those of `one` are ignored.

    The first word stands apart, since a table of up to 64 attributes then needs no loop.
    """
    count: int = _popcount(one[0] & other[0])
    for w in range(1, len(one)):
        count += _popcount(one[w] & other[w])
    return count


@inline_helper
def _list_shared(one: np.ndarray, other: np.ndarray, room: np.ndarray) -> int:
    """Write the attributes that two sets share at the start of `room`, in rising order.

    Returns how many. The caller gives the room because a search may not allocate.
    """
    count = 0
    for w in range(len(one)):
        word = one[w] & other[w]
        while word:
            room[u64(count)] = 64 * w + _lowest_bit(word)
            count += 1
            word &= word - u64(1)  # clears the lowest 1 bit
    return count


@kernel
def compare(codes: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Three sets of attributes for each pair of rows x = xs[p] and y = ys[p].

    `codes[a, row]` is a cell, and is negative if missing. In the answer, [0, p] has the attributes
    on which both rows are known and differ, [1, p] those known for x, and [2, p] those known for x
    but missing for y.
    """
    width = (len(codes) + 63) // 64
    sets = np.empty((3, len(xs), width), u64)
    for w in range(width):
        columns = codes[64 * w : 64 * w + 64]
        for p in range(len(xs)):
            differing = u64(0)
            known_for_x = u64(0)
            known_for_y = u64(0)
            for a in range(len(columns)):
                x_code = columns[a, xs[p]]
                y_code = columns[a, ys[p]]
                differing |= u64(x_code != y_code) << u64(a)
                known_for_x |= u64(x_code >= 0) << u64(a)
                known_for_y |= u64(y_code >= 0) << u64(a)
            sets[0, p, w] = differing & known_for_x & known_for_y
            sets[1, p, w] = known_for_x
            sets[2, p, w] = known_for_x & ~known_for_y
    return sets


@kernel
def absorb(sets: np.ndarray, order: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` of the sets, taken in this order, skipping each that contains one already taken.

    This is the absorption law: whatever hits the smaller set hits the larger one too.
    """
    kept = np.empty((most, sets.shape[1]), u64)
    sizes = np.empty(most, np.int64)
    count = 0
    for s in order:
        if count == most:
            break
        for k in range(count):
            if _count_shared(kept[k], sets[s]) == sizes[k]:
                break
        else:  # it contains none of the kept sets
            for w in range(sets.shape[1]):  # assigning a whole row takes 3 s more to compile
                kept[count, w] = sets[s, w]
            sizes[count] = _count_shared(sets[s], sets[s])
            count += 1
    return kept[:count]


# The search for hitting sets, for a monotone objective
#
# The *path* is the attributes taken so far, and an *answer* is a path that hits every set. The
# search reorders the sets as it goes, so that those which path[d] is the first to hit are
# sets[start[d] : start[d + 1]], and those still unhit at depth d are sets[start[d] :].


class Scratch(NamedTuple):
    """Working space, which holds nothing from one use to the next."""

    attributes: np.ndarray  # room to list all attributes
    costs: np.ndarray  # room for a cost for each
    words: np.ndarray  # room for one set


class Branches(NamedTuple):
    """The nodes from the root of the tree to the current one."""

    rank: np.ndarray  # of each attribute; a node tries its branches lowest rank first
    path: np.ndarray  # the node at depth d has taken the attributes path[:d]
    allowed: np.ndarray  # allowed[d] is the set of attributes that may be taken below that node
    pending: np.ndarray  # pending[d] is the set on which that node has yet to branch
    scratch: Scratch


@inline_helper
def _packing_bound(
    unhit: np.ndarray, first: int, allowed: np.ndarray, costs: np.ndarray, scratch: Scratch
) -> float:
    """A lower bound on the cost of hitting all the sets with allowed attributes.

    Each set in turn pays the least cost that is left on any of its attributes, and that much is
    taken off them all. No part of a cost is paid twice, so the payments add up to a lower bound.
    The set unhit[first] has an extra turn before the others.
    """
    cost_left = scratch.costs
    for a in range(len(costs)):
        cost_left[a] = costs[a]
    fully_paid = scratch.words
    fully_paid[:] = 0

    bound = 0.0
    for turn in range(-1, len(unhit)):
        words = unhit[u64(first if turn < 0 else turn)]
        if _count_shared(words, fully_paid):
            continue  # it would pay nothing
        count = _list_shared(words, allowed, scratch.attributes)
        attributes = scratch.attributes[:count]
        payment = np.inf
        for a in attributes:
            payment = min(payment, cost_left[a])
        for a in attributes:
            cost_left[a] -= payment
            fully_paid[a >> 6] |= _bit(a) * u64(cost_left[a] <= 0)
        bound += payment
    return bound


@inline_helper
def _hits_all(unhit: np.ndarray, a: int) -> bool:
    s = 0
    while s < len(unhit) and _has(unhit[u64(s)], a):
        s += 1
    return s == len(unhit)


@inline_helper
def _cheapest_partner(
    unhit: np.ndarray, a: int, allowed: np.ndarray, costs: np.ndarray, partners: np.ndarray
) -> float:
    """The least cost of a *partner*: an allowed attribute that is in every set that a misses.

    It is infinite if there is none. `partners` is room for one set.
    """
    first_word = allowed[0]  # apart, as in `_count_shared`
    for w in range(1, len(allowed)):
        partners[u64(w)] = allowed[u64(w)]
    for s in range(len(unhit)):
        words = unhit[s]
        if _has(words, a):
            continue
        first_word &= words[0]
        any_left = first_word
        for w in range(1, len(allowed)):
            partners[u64(w)] &= words[u64(w)]
            any_left |= partners[u64(w)]
        if not any_left:
            return np.inf

    partners[0] = first_word
    least = np.inf
    for w in range(len(allowed)):
        word = partners[w]
        while word:
            least = min(least, costs[64 * w + _lowest_bit(word)])
            word &= word - u64(1)  # clears the lowest 1 bit
    return least


@inline_helper
def _smallest_set(unhit: np.ndarray, allowed: np.ndarray) -> int:
    """The place of the first set with the fewest allowed attributes."""
    smallest = 0
    fewest = _count_shared(unhit[0], allowed)
    for s in range(1, len(unhit)):
        size = _count_shared(unhit[s], allowed)
        if size < fewest:
            smallest = s
            fewest = size
    return smallest


@inline_helper
def _list_branches(
    sets: np.ndarray, minimal: bool, progress: Progress, branches: Branches, cheapest: float
) -> None:
    """Put the branches of the current node in its `pending` set.

    Every answer has an attribute of the smallest unhit set, so there is a branch for each of those.
    One that cannot lead to an answer within the budget is cut, and is not allowed below this node.
    `cheapest` is the least cost of any attribute.
    """
    costs, limits, cursor, spent, start = progress
    d = cursor[DEPTH]
    unhit = sets[start[d] :]
    allowed = branches.allowed[d]
    smallest = _smallest_set(unhit, allowed)
    if not _count_shared(unhit[smallest], allowed):
        return  # nothing can hit it any more

    node_bound = spent[d]
    # The packing bound is worth its time only where two more attributes may fit the budget.
    if not minimal and spent[d] + 2 * cheapest <= limits[BUDGET]:
        node_bound += _packing_bound(unhit, smallest, allowed, costs, branches.scratch)

    count = _list_shared(unhit[smallest], allowed, branches.scratch.attributes)
    look_ahead = cursor[NODES] > cursor[LOOKS_AHEAD_FROM]
    if look_ahead:
        cursor[STEPS] += 2 * len(costs) + 8 * count
    for a in branches.scratch.attributes[:count]:
        budget_left = limits[BUDGET] - spent[d] - costs[a]
        still_to_pay = cheapest
        if _hits_all(unhit, a):
            still_to_pay = 0.0
        elif look_ahead and cheapest <= budget_left < 2 * cheapest:  # just one more may fit
            partner = _cheapest_partner(unhit, a, allowed, costs, branches.scratch.words)
            still_to_pay = min(partner, 2 * cheapest)
            cursor[STEPS] += PARTNER_STEPS * (len(allowed) + NODE_OVERHEAD)
        bound = max(node_bound, spent[d] + costs[a] + still_to_pay)
        if bound <= limits[BUDGET]:
            _add(branches.pending[d], a)
        else:
            limits[CHEAPEST_CUT] = min(limits[CHEAPEST_CUT], bound)
            _remove(allowed, a)


@inline_helper
def _best_ranked(words: np.ndarray, rank: np.ndarray, room: np.ndarray) -> int:
    """The set's attribute of lowest rank, or -1 if it is empty."""
    best = -1
    count = _list_shared(words, words, room)
    for a in room[:count]:
        if best < 0 or rank[a] < rank[best]:
            best = a
    return best


@inline_helper
def _move_hit_sets_to_front(unhit: np.ndarray, a: int) -> int:
    """Reorder the sets so that those with attribute a come first. Returns how many they are."""
    count = 0
    for s in range(len(unhit)):
        # Every set is swapped with the first one not known to be hit, which is faster than an
        # `if`. When a misses this set too, the swap does no harm.
        words = unhit[s]
        front = unhit[u64(count)]
        count += _has(words, a)
        words[0], front[0] = front[0], words[0]  # apart, as in `_count_shared`
        for w in range(1, len(words)):
            words[w], front[w] = front[w], words[w]
    return count


@inline_helper
def _all_needed(sets: np.ndarray, start: np.ndarray, path: np.ndarray, room: np.ndarray) -> bool:
    """Whether each attribute on the path is the only one there to hit some set.

    Such a set is among those that the attribute was the first to hit, so only the later attributes
    need a look. They are collected in `room`, from the end of the path backwards.
    """
    later = room
    later[:] = 0
    for d in range(len(path) - 1, -1, -1):
        s = start[d]
        while s < start[d + 1] and _count_shared(sets[u64(s)], later):
            s += 1
        if s == start[d + 1]:
            return False
        _add(later, path[d])
    return True


@inline_helper
def _try_branch(
    sets: np.ndarray, minimal: bool, progress: Progress, branches: Branches, a: int
) -> None:
    """Take attribute a and move down to the new node, unless that branch is no longer of use.

    No path may be met twice. So ordinarily a branch may not take the attributes of the branches
    tried before it. With `minimal` it may take those, but not the ones still pending.
    """
    costs, limits, cursor, spent, start = progress
    _, path, allowed, pending, scratch = branches
    d = cursor[DEPTH]
    _remove(pending[d], a)
    _remove(allowed[d], a)
    path[d] = a
    spent[d + 1] = spent[d] + costs[a]
    if spent[d + 1] > limits[BUDGET]:
        return  # the caller has lowered the budget since this branch was listed
    start[d + 1] = start[d] + _move_hit_sets_to_front(sets[start[d] :], a)

    if minimal:
        if not _all_needed(sets, start, path[: d + 1], scratch.words):
            return
        for w in range(sets.shape[1]):
            allowed[d + 1, w] = allowed[d, w] & ~pending[d, w]
        _add(allowed[d], a)
    else:
        for w in range(sets.shape[1]):
            allowed[d + 1, w] = allowed[d, w]
    cursor[DEPTH] = d + 1
    cursor[UNEXAMINED] = 1


@non_allocating_kernel
def next_hitting_set(
    sets: np.ndarray, minimal: bool, progress: Progress, branches: Branches
) -> int:
    """Go on to the next path that hits every set within the budget.

    After FOUND the caller either clears cursor[UNEXAMINED], to move on, or appends sets that the
    path misses, and then the search goes on below it.

    With `minimal`, no attribute of a path may be spare: that is Murakami and Uno's (2014) MMCS.
    Subsets then come first, so a path that is cut off holds an answer already found, and sets
    learnt later bring none back (Birnick and others, 2020).
    """
    cursor = progress.cursor
    pause_at = cursor[STEPS] + SLICE
    cheapest = min(progress.costs)
    while cursor[DEPTH] >= 0:
        if cursor[STEPS] > pause_at:
            return PAUSED
        d = cursor[DEPTH]
        unhit_count = len(sets) - progress.start[d]
        cursor[STEPS] += (unhit_count + NODE_OVERHEAD) * sets.shape[1]
        if cursor[UNEXAMINED]:
            cursor[NODES] += 1
            branches.pending[d] = 0
            if unhit_count == 0:
                return FOUND
            _list_branches(sets, minimal, progress, branches, cheapest)
            cursor[UNEXAMINED] = 0
        a = _best_ranked(branches.pending[d], branches.rank, branches.scratch.attributes)
        if a >= 0:
            _try_branch(sets, minimal, progress, branches, a)
        else:  # no branch is left, so back up
            cursor[DEPTH] -= 1
    return EXHAUSTED


@non_allocating_kernel
def next_minimal_hitting_sets(
    sets: np.ndarray, progress: Progress, branches: Branches, columns: np.ndarray, ends: np.ndarray
) -> int:
    """Find a batch of minimal hitting sets, until `ends` is full or the search pauses or ends.

    Returns how many. The k-th is written to columns[ends[k] : ends[k + 1]], in rising order.
    """
    count = 0
    while count + 1 < len(ends):
        if next_hitting_set(sets, True, progress, branches) != FOUND:
            break
        progress.cursor[UNEXAMINED] = 0
        # Making a set of the path, and listing that, sorts it.
        taken = branches.scratch.words
        taken[:] = 0
        for a in branches.path[: progress.cursor[DEPTH]]:
            _add(taken, a)
        size = _list_shared(taken, taken, columns[ends[count] :])
        ends[count + 1] = ends[count] + size
        count += 1
    return count


# The search over subsets, for any objective
#
# Depth d decides the attribute order[d]: first it is left out, and then taken. The search may know
# *conflicts*: pairs of rows (x, y) with different decisions. Row x is *lost* from the positive
# region when such a y is related to it. Under variable precision tolerance that is when no
# attribute of the subset tells them apart, and y lacks little of the weight that is known for x.


class Conflicts(NamedTuple):
    """The conflicts learnt so far, and what is needed to tell when they lose too many rows."""

    pairs: np.ndarray  # a row for each: the three sets of `compare` side by side, and then x
    rule: tuple[np.ndarray, float]  # each attribute's weight, and the share that y may lack
    spare: int  # how many rows a subset may lose


class SubsetNode(NamedTuple):
    """The current node of the search over subsets."""

    chosen: np.ndarray  # the set of attributes taken
    possible: np.ndarray  # the set of those taken or still undecided
    pair_order: np.ndarray  # places in `pairs`; from start[d] on, no chosen attribute differs
    lost_at: np.ndarray  # for each row, the number of the last node at which it was found lost


@inline_helper
def _weight_of(word: np.uint64, w: int, weights: np.ndarray) -> float:
    """The total weight of the attributes in `word`, which is word number w of its set."""
    total = 0.0
    while word:
        total += weights[64 * w + _lowest_bit(word)]
        word &= word - u64(1)  # clears the lowest 1 bit
    return total


@inline_helper
def _lacks_little(pair: np.ndarray, conflicts: Conflicts, node: SubsetNode) -> bool:
    """Whether y lacks no more than the allowed share of x's weight, in every subset below the node.

    The worst case takes each undecided attribute that y lacks, and no other undecided one.
    """
    weights, allowance = conflicts.rule
    width = len(node.chosen)
    known_for_x = pair[width:]
    lacking_in_y = pair[2 * width :]
    if not _count_shared(node.possible, lacking_in_y):
        return True
    lacking_weight = 0.0
    known_weight = 0.0
    for w in range(width):
        lacking = lacking_in_y[w] & node.possible[w]
        known = (known_for_x[w] & node.chosen[w]) | lacking
        lacking_weight += _weight_of(lacking, w, weights)
        known_weight += _weight_of(known, w, weights)
    return lacking_weight <= allowance * known_weight


@inline_helper
def _loses_too_many(conflicts: Conflicts, node: SubsetNode, first: int, node_number: int) -> bool:
    """Whether every subset below this node loses more rows than it may, by the conflicts in
    pair_order[first:]. Each row found lost is marked with the node's number, to count it once."""
    lost = 0
    for p in node.pair_order[first:]:
        pair = conflicts.pairs[p]
        if _count_shared(node.possible, pair):  # this reads the pair's first set
            continue  # some possible attribute tells the two rows apart
        x = pair[-1]
        if node.lost_at[x] != node_number and _lacks_little(pair, conflicts, node):
            node.lost_at[x] = node_number
            lost += 1
            if lost > conflicts.spare:
                return True
    return False


@inline_helper
def _move_hit_pairs_to_front(pairs: np.ndarray, places: np.ndarray, a: int) -> int:
    """Reorder the places so that pairs which differ on attribute a come first. Returns how many.

    It works as `_move_hit_sets_to_front` does, but whole pairs take three times as long to swap.
    """
    count = 0
    for k, p in enumerate(places):
        places[k] = places[u64(count)]
        places[u64(count)] = p
        count += _has(pairs[p], a)
    return count


@inline_helper
def _back_up_and_take(
    pairs: np.ndarray, order: np.ndarray, progress: Progress, node: SubsetNode
) -> bool:
    """Undo decisions, back to the deepest attribute that was left out and fits the budget; then
    take it, and move to that node. Returns False if there is none, so that the search is over."""
    costs, limits, cursor, spent, start = progress
    for d in range(cursor[DEPTH] - 1, -1, -1):
        a = order[d]
        if _has(node.chosen, a):  # both of its branches are done
            _remove(node.chosen, a)
            continue
        _add(node.possible, a)
        spent[d + 1] = spent[d] + costs[a]
        if spent[d + 1] > limits[BUDGET]:
            limits[CHEAPEST_CUT] = min(limits[CHEAPEST_CUT], spent[d + 1])
            continue
        _add(node.chosen, a)
        start[d + 1] = start[d] + _move_hit_pairs_to_front(pairs, node.pair_order[start[d] :], a)
        cursor[DEPTH] = d + 1
        return True
    return False


@non_allocating_kernel
def next_subset(
    conflicts: Conflicts, order: np.ndarray, progress: Progress, node: SubsetNode
) -> int:
    """Go on to the next subset within the budget that the conflicts do not rule out.

    At FOUND the subset is `node.chosen`, and the caller may append conflicts before going on.
    """
    _, _, cursor, spent, start = progress
    pause_at = cursor[STEPS] + SLICE
    while cursor[STEPS] <= pause_at:
        if not cursor[UNEXAMINED] and not _back_up_and_take(conflicts.pairs, order, progress, node):
            return EXHAUSTED
        d = cursor[DEPTH]
        cursor[UNEXAMINED] = 0
        cursor[NODES] += 1
        cursor[STEPS] += (len(node.pair_order) - start[d]) * len(node.chosen) + len(order)

        # Taking an attribute seldom loses a row, so that test is left to the next node.
        just_taken = 0 < d < len(order) and _has(node.chosen, order[d - 1])
        if not just_taken and _loses_too_many(conflicts, node, start[d], cursor[NODES]):
            continue
        if d == len(order):
            return FOUND

        # Leave the next attribute out, and move down.
        _remove(node.possible, order[d])
        spent[d + 1] = spent[d]
        start[d + 1] = start[d]
        cursor[DEPTH] = d + 1
        cursor[UNEXAMINED] = 1
    return PAUSED
