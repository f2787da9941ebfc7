from collections import namedtuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ultrasonic_core.strays import Strays

Item = namedtuple("Item", "stamp kind", defaults=["a"])


def passed(items):
    dropped = []
    strays = Strays(dropped.append, lambda item: item.kind)
    kept = [each for item in items for each in strays(item)]
    strays.end()
    return kept, len(dropped)


@pytest.mark.parametrize("stray", [Item(1), Item(20), Item(10**12), Item(25, "b")])
def test_a_stray_is_counted_and_changes_nothing(stray):
    stream = [Item(10), Item(20), Item(30), Item(40)]
    assert passed([*stream[:2], stray, *stream[2:]]) == (stream, 1)


@pytest.mark.parametrize(("start", "kind"), [(0, "a"), (10**12, "a"), (30, "b")])
def test_a_new_start_loses_nothing(start, kind):
    stream = [Item(10), Item(20), Item(start, kind), Item(start + 5, kind), Item(start + 9, kind)]
    assert passed(stream) == (stream, 0)


@given(st.lists(st.builds(Item, st.integers(0, 10**10), st.sampled_from("ab"))))
def test_every_item_is_passed_in_order_or_counted(items):
    kept, dropped = passed(items)
    rest = iter(items)
    assert len(kept) + dropped == len(items) and all(item in rest for item in kept)
