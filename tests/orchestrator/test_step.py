from hypothesis import given
from hypothesis import strategies as st

from bobbin_common.chat import Deleted
from bobbin_common.events import (
    Acted,
    Bookmark,
    CutOff,
    Heartbeat,
    NoRoom,
    RoomNeeded,
    TurnEnded,
    WorkerExited,
    WorkerOffered,
)
from bobbin_common.ids import Ts
from bobbin_common.inbox import Entry
from bobbin_common.outbox import Notice
from bobbin_common.worker_api import Failure
from tests.support.threads import HERE, ROBOT, Stepper


def crash(it, restartable=True):
    restarts = it.thread.session.restarts if it.thread.session and restartable else None
    return it.report(WorkerExited, worker=f"node.{it.thread.generation}", restarts=restarts)


def test_a_progress_post_settles_nothing_and_a_final_one_only_what_was_read():
    it = Stepper().start()
    it.say("one more thing")
    it.report(Acted)
    assert len(it.thread.owed) == 2
    it.report(Acted, final=True, read=Bookmark(number=1, position=7))
    assert [ask.number for ask in it.thread.owed] == [2]


def test_the_first_offer_wins_and_an_old_generation_is_not_heard():
    it = Stepper().start()
    it.report(WorkerOffered, worker="other.1")
    assert it.thread.session.worker == "node.1"
    crash(it, restartable=False)
    it.apply(TurnEnded(generation=1, read=Bookmark(number=1), answered=True))
    assert it.thread.owed


def test_an_answer_that_crosses_a_restart_is_not_owed_again():
    it = Stepper().start()
    it.say("!restart")
    assert (it.thread.generation, it.thread.interrupted) == (2, True)
    it.apply(Acted(generation=1, final=True, finishing=True, read=Bookmark(number=1)))
    assert (it.thread.owed, it.thread.session) == ((), None)


def test_what_was_asked_since_a_restart_outlives_an_answer_that_crosses_it():
    it = Stepper().start()
    it.say("!restart")
    it.say("and another thing")
    answer = Acted(generation=1, final=True, finishing=True, read=Bookmark(number=1))
    for _ in range(2):
        it.apply(answer)
        assert (len(it.thread.owed), it.thread.generation) == (1, 3)
    assert not it.thread.session.finishing


def test_heartbeats_are_not_activity():
    it = Stepper().start()
    it.end_turn()
    it.now += 899
    it.report(Heartbeat)
    it.wait(2)
    assert it.thread.session is None
    assert it.thread.joined


def test_heartbeats_hold_a_background_task_up_to_the_cap():
    it = Stepper().start()
    it.end_turn(background=True)
    for _ in range(240):
        it.wait(30)
        it.report(Heartbeat)
    assert it.thread.session
    it.wait(30)
    assert it.thread.session is None
    assert "120 minutes" in it.notices[0]


def test_people_asking_again_do_not_keep_a_wedged_worker_alive():
    it = Stepper().start()
    for _ in range(3):
        it.say("hello?")
        it.wait(45)
    assert (it.thread.generation, len(it.thread.owed)) == (2, 4)


def test_a_crash_during_background_work_is_owed_an_account():
    it = Stepper().start()
    it.end_turn(background=True)
    crash(it)
    assert it.thread.session.restarts == 1
    assert "background" in it.emitted(Entry)[-1].item.text


def test_one_exit_reported_twice_counts_once():
    it = Stepper().start()
    for _ in range(2):
        it.report(WorkerExited, worker="node.1", restarts=0)
    assert (it.thread.generation, it.thread.crashes) == (1, 1)


def test_a_queued_thread_is_told_once_and_not_left_for_ever():
    it = Stepper()
    it.say(mention=True)
    it.report(NoRoom)
    it.report(NoRoom)
    it.wait(3601)
    queued, gave_up = it.emitted(Notice)
    assert gave_up.replaces == queued.key
    assert not it.thread.owed


def test_deleting_the_root_ends_everything_in_silence():
    it = Stepper().start()
    it.apply(Deleted(ts=Ts("200.0"), message_ts=HERE.thread, author=None, previous_text=""))
    assert (it.thread.session, it.thread.owed, it.notices) == (None, (), [])
    assert it.say("anyone?") == []


MOVES = [
    lambda it: it.say(mention=True),
    lambda it: it.say(),
    lambda it: it.say(author=ROBOT, mention=True),
    Stepper.seat,
    crash,
    lambda it: crash(it, restartable=False),
    lambda it: it.report(NoRoom),
    lambda it: it.report(RoomNeeded),
    lambda it: it.report(Heartbeat),
    lambda it: it.report(Acted, finishing=True),
    lambda it: it.end_turn(read=0, background=True),
    lambda it: it.end_turn(answered=False),
    lambda it: it.end_turn(answered=False, failure=Failure(cause="overflow")),
    lambda it: it.end_turn(answered=False, failure=Failure(cause="credential")),
    lambda it: it.wait(100),
    lambda it: it.wait(4000),
]
histories = st.lists(st.sampled_from(MOVES), max_size=40)


@given(histories)
def test_when_the_agent_never_answers_no_ask_goes_without_a_notice(moves):
    it = Stepper()
    for move in moves:
        owed = set(it.thread.owed)
        outputs = move(it)
        if owed - set(it.thread.owed):
            assert any(isinstance(output, Notice) for output in outputs)
        assert it.thread.session or not it.thread.owed
    entries = it.emitted(Entry)
    assert [entry.number for entry in entries] == list(range(1, len(entries) + 1))
    assert not any(entry.ask and getattr(entry.item, "author", None) == ROBOT for entry in entries)


@given(histories)
def test_workers_that_keep_dying_are_given_up_on(moves):
    it = Stepper()
    for move in moves:
        move(it)
    for _ in range(3):
        it.seat()
        crash(it)
    assert it.thread.session is None


def test_a_worker_is_not_blamed_for_silence_while_its_gateway_is_down():
    it = Stepper().start()
    for _ in range(20):
        it.wait(30)
        it.report(CutOff)
    assert (it.thread.generation, len(it.notices)) == (1, 1)
