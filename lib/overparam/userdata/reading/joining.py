"""The one place where two sides are joined by name: rows with labels, and columns with columns."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from overparam.errors import InputError
from overparam.userdata.reading.names import Names
from overparam.userdata.reading.text import key, listed, quoted


class Sides(NamedTuple):
    """The words for a refusal."""

    ours: str
    theirs: str
    parts: str
    remedy: str


class _Link(IntEnum):
    NONE = 0
    POSITIONS = 1
    NAMES = 2


def join(ours: Sequence[Names], theirs: Sequence[Names], sides: Sides) -> list[int] | None:
    """The place on their side of each of ours, or None if there are no names to go by."""
    if any(a.automatic for a in ours) and any(b.automatic for b in theirs):  # they always agree
        ours, theirs = ([each for each in side if not each.automatic] for side in (ours, theirs))
    links = {pair: _link(*pair) for pair in product(ours, theirs)}
    best = max(links.values(), default=_Link.NONE)
    if best == _Link.NONE:
        return None
    pairs = [pair for pair, link in links.items() if link == best]
    orders = {pair: order for pair in pairs if (order := _order(*pair)) is not None}
    if not orders:
        closest = max(pairs, key=lambda pair: _shared(*pair))
        raise InputError(f"{_mismatch(*closest, sides)} {sides.remedy}")
    chosen = max(orders, key=_trust)
    for rival in orders:
        if (
            best == _Link.NAMES
            and _trust(rival) == _trust(chosen)
            and orders[rival] != orders[chosen]
        ):
            raise InputError(
                f"Two sets of names pair the {sides.parts} of {sides.ours} and {sides.theirs} in "
                f"different ways: {listed(chosen[1].texts, 3)}; and {listed(rival[1].texts, 3)}. "
                "Remove the wrong one."
            )
    return orders[chosen]


def _link(ours: Names, theirs: Names) -> _Link:
    """What the two have to do with each other, whether or not they then agree."""
    if ours.automatic or theirs.automatic:  # it answers only to what could be the same index
        from_0_and_from_1 = ours.count_up and theirs.count_up and ours.keys != theirs.keys
        if ours.heading or theirs.heading or from_0_and_from_1:
            return _Link.NONE
    same_heading = bool(ours.heading) and key(ours.heading) == key(theirs.heading)
    if not (same_heading or theirs.sure) and theirs.are_numbering:
        return _Link.NONE  # such as the order in which samples were run
    overlap = _shared(ours, theirs) >= 0.75 * max(len(ours.keys), len(theirs.keys))
    if not (same_heading or overlap or (_are_meant(ours) and _are_meant(theirs))):
        return _Link.NONE
    return _Link.POSITIONS if ours.are_positions or theirs.are_positions else _Link.NAMES


def _trust(pair: tuple[Names, Names]) -> tuple[bool, bool]:
    ours, theirs = pair
    return ours.sure and theirs.sure, key(ours.heading) == key(theirs.heading)


def _are_meant(names: Names) -> bool:
    return names.sure and not names.automatic and not (names.are_positions and names.count_up)


def _shared(ours: Names, theirs: Names) -> int:
    return len(ours.keys & theirs.keys)


def _order(ours: Names, theirs: Names) -> list[int] | None:
    if ours.texts == theirs.texts:  # even names that repeat
        return [*range(len(ours.texts))]
    wanted, offered = _identities(ours, theirs)
    places = {name: i for i, name in enumerate(offered)}
    if len(wanted) == len(offered) == len(places) and places.keys() == set(wanted):
        return [places[name] for name in wanted]
    return None


def _identities(*sides: Names) -> list[list[str]]:
    """Case and spacing count only where they tell names apart, as with the genes Cat and CAT."""
    keys = {text: key(text) for side in sides for text in side.texts}
    spellings = [Counter(keys[text] for text in set(side.texts)) for side in sides]
    alike = {each for counts in spellings for each, count in counts.items() if count > 1}
    return [[text if keys[text] in alike else keys[text] for text in side.texts] for side in sides]


def _mismatch(ours: Names, theirs: Names, sides: Sides) -> str:
    wanted, offered = _identities(ours, theirs)
    if set(wanted) == set(offered):
        counts = Counter(ours.texts) | Counter(theirs.texts)
        repeated = listed([name for name, count in counts.items() if count > 1], 4)
        return f"Names repeat, and so cannot pair {sides.ours} with {sides.theirs}: {repeated}."
    examples = (
        _examples(sides.ours, ours, wanted, set(offered)),
        _examples(sides.theirs, theirs, offered, set(wanted)),
    )
    return f"The {sides.parts} have different names. {' '.join(examples)}"


def _examples(side: str, names: Names, identities: list[str], shared: set[str]) -> str:
    where = f"{side}, under {quoted(names.heading)}" if names.heading else side
    alone = [text for text, each in zip(names.texts, identities, strict=True) if each not in shared]
    if alone:
        return f"Only in {where}: {listed(alone, 4)}."
    return f"In {where}: {listed(names.texts, 4)}."
