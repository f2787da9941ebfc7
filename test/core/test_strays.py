from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import ARRAY, CHIRP

from ultrasonic_core.ping import Rig
from ultrasonic_core.strays import ping_strays

RIGS = Rig(ARRAY), Rig(CHIRP.changed(period=0.05))


def ping(sequence, off=0.0, rig=0):
    stamp = round((100 + 0.05 * sequence + off) * 1e9)
    return SimpleNamespace(stamp=stamp, sequence=sequence, rig=RIGS[rig])


def passed(items):
    dropped = []
    strays = ping_strays(dropped.append)
    return [each for item in items for each in strays(item)] + strays.end(), len(dropped)


@pytest.mark.parametrize(
    "strays",
    [[ping(2, off)] for off in (-50, -0.05, 0.5, 3, 60)] + [[ping(2, rig=1)], [ping(0), ping(1)]],
)
def test_strays_are_counted_and_change_nothing(strays):
    stream = [*map(ping, range(4))]
    assert passed([*stream[:2], *strays, *stream[2:]]) == (stream, len(strays))


@pytest.mark.parametrize(("off", "rig"), [(-1, 0), (1, 0), (60, 0), (0.1, 1)])
def test_a_new_start_loses_nothing(off, rig):
    stream = [ping(0), ping(1), *(ping(n, off, rig) for n in range(3))]
    assert passed(stream) == (stream, 0)


def test_a_ping_after_a_gap_is_not_kept_waiting():
    strays = ping_strays(pytest.fail)
    assert [len(strays(ping(n))) for n in (0, 1, 40, 4000)] == [1] * 4


@given(st.lists(st.builds(ping, st.integers(0, 9), st.floats(-9, 9), st.integers(0, 1))))
def test_every_item_is_passed_in_order_or_counted(items):
    kept, dropped = passed(items)
    rest = iter(items)
    assert len(kept) + dropped == len(items) and all(item in rest for item in kept)
