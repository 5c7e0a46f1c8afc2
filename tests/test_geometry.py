from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from pagegate.processors.boxes import clusters
from pagegate.schemas.geometry import Box, Transform

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
places, lengths = st.integers(0, 500), st.integers(1, 100)
boxes = st.builds(lambda x, y, width, height: Box(x, y, x + width, y + height), places, places, lengths, lengths)


@seeded
@given(boxes, st.sampled_from([0, 90, 180, 270]))
def test_a_turn_keeps_a_box_on_the_page_and_can_be_undone(box, degrees):
    turn = Transform.turn(degrees, 600, 800)
    assert turn.box(box).share_in(turn.box(Box(0, 0, 600, 800))) == 1
    assert turn.box(Box(0, 0, 600, 800))[:2] == (0, 0)
    assert turn.then(turn.inverse()).box(box) == approx(box)


@seeded
@given(st.lists(boxes, max_size=30), st.integers(0, 10))
def test_boxes_within_reach_of_each_other_share_a_cluster(some, gap):
    groups = clusters(some, gap, gap)
    home = {index: number for number, group in enumerate(groups) for index in group}
    assert sorted(home) == list(range(len(some)))
    assert all(home[i] == home[j] for i in home for j in home if some[i].touches(some[j], gap))
