from hypothesis import given, settings
from hypothesis import strategies as st

from pagegate.streams.kafka.worker.progress import Progress

OFFSETS = [0, 1, 3, 4, 8, 9, 10, 12]
"""With gaps, as transaction markers leave them."""


def restored(progress, released=False):
    return Progress.restore(progress.offset, progress.metadata(released))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["start", "start", "finish first", "finish last", "move"]), max_size=40))
def test_each_event_finishes_once_in_whatever_order_and_however_often_the_partition_moves(steps):
    progress, running, finished = Progress(), [], []

    def unread():
        return [offset for offset in OFFSETS if offset >= progress.offset and progress.is_due(offset)]

    waiting = unread()
    for step in [*steps, *["start", "finish first"] * len(OFFSETS)]:
        if step == "move":
            progress, running = restored(progress), []
            waiting = unread()
        elif step == "start" and waiting:
            running.append(waiting.pop(0))
            progress.start(running[-1])
        elif step.startswith("finish") and running:
            finished.append(running.pop(0 if step == "finish first" else -1))
            progress.finish(finished[-1])

    assert sorted(finished) == OFFSETS
    assert progress.offset == OFFSETS[-1] + 1


def test_deaths_are_counted_only_when_the_owner_did_not_let_go():
    progress = Progress()
    assert not progress.start(5)
    assert not restored(progress, released=True).start(5)

    progress = restored(progress)
    assert progress.start(5)
    assert restored(progress).deaths(5) == 1
    progress.give_back(5)
    assert restored(progress, released=True).deaths(5) == 0


def test_an_unfinished_event_that_retention_removed_does_not_pin_the_offset():
    progress = restored(Progress(next=9, unfinished={2: 0}))
    assert not progress.is_due(7)
    assert progress.offset == 9


def test_an_offset_that_an_operator_set_is_obeyed():
    assert Progress.restore(7, "").offset == Progress.restore(7, "someone's note").offset == 7
