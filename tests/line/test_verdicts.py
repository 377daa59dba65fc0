"""From joined views, through the spool, to the registers and the webhook."""

import sqlite3
import time
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flawline.errors import UserError
from flawline.inference.line import engine
from flawline.inference.line.outputs import Console, Webhook
from flawline.inference.line.plans import Plan, ProductPlan
from flawline.inference.line.registers import MODBUS, TOP, Register, Registers, Status, sequence_after
from flawline.inference.line.settings import WebhookOutput
from flawline.inference.line.spool import DATABASE, Entry, Spool
from flawline.inference.watch.wire import Inspected
from tests.support.line import Shown, webhook
from tests.support.processes import wait_for


def entry(part, age=0, image=b""):
    when, result = datetime.now(UTC) - timedelta(seconds=age), {"id": part, "verdict": "pass"}
    return Entry(Inspected(key=uuid.uuid4(), time=when, result=result, product="", revision=1, images={"": image}), 1)


def registers_of(line):
    registers = Registers(line.spool, line.engine, 60, lambda: Status.READY)
    return registers, lambda: Shown.of(registers.read())


def test_views_are_joined_and_a_part_without_all_is_one_error(rig):
    line = rig(views=("top", "side"), timeout=1)
    for part, view in map(str.split, ("a top", "b side", "c top", "d top", "d top", "b top", "a side", "d side")):
        line.send(part, view)
    assert line.verdicts(4) == [("b", "pass"), ("a", "pass"), ("d", "error"), ("c", "error")]
    with pytest.raises(UserError, match="too late"):
        line.send("c", "side")


def test_only_so_many_parts_wait_for_a_view(rig, monkeypatch):
    monkeypatch.setattr(engine, "MAX_OPEN_PARTS", 2)
    line = rig(views=("top", "side"))
    for part in "abc":
        line.send(part)
    assert line.verdicts(1) == [("a", "error")]


def test_an_inspection_that_hangs_is_an_error_and_stops_the_heartbeat(rig):
    line = rig(timeout=0.5)
    line.send("a", image=b"hang")
    line.send("b")
    assert line.verdicts(2) == [("a", "error"), ("b", "pass")]
    wait_for(lambda: "does not end" in line.engine.problem)
    beat = line.engine.heartbeat
    time.sleep(0.3)
    assert line.engine.heartbeat == beat
    line.inspector.release.set()
    wait_for(lambda: line.engine.heartbeat > beat)


def test_with_a_full_disk_no_verdict_is_given_and_none_is_lost(rig):
    line = rig()

    def allow(pages):
        with line.spool._writing() as db:
            db.execute(f"PRAGMA max_page_count = {pages}")

    allow(1)
    for number in range(50):
        line.send(str(number), image=bytes(10_000))
    wait_for(lambda: "disk is full" in line.engine.problem)
    allow(10_000)
    assert line.verdicts(50) == [(str(number), "pass") for number in range(50)]


@given(st.integers(0, TOP), st.integers(1, 4).map(lambda rounds: rounds * TOP) | st.integers(1, 10**9))
def test_a_sequence_number_is_never_zero_nor_the_one_before(before, steps):
    assert 1 <= sequence_after(before, steps) <= TOP
    assert sequence_after(before, steps) != before


def test_a_verdict_shows_until_it_is_acknowledged_also_across_a_wrap_and_a_restart(rig):
    registers, read = registers_of(line := rig())
    registers.write(Register.ACKNOWLEDGE, TOP - 1)  # what the PLC holds from before this spool
    line.spool.append([entry("a"), entry("b"), entry("c", age=61), entry("d"), entry("e")], [])
    for wrong in (0, TOP - 1, 1):
        registers.write(Register.ACKNOWLEDGE, wrong)
    assert (read().sequence, read().id, read().waiting) == (TOP, "a", 5)
    registers.write(Register.ACKNOWLEDGE, TOP)
    assert (read().sequence, read().id) == (1, "b")

    registers, read = registers_of(line := rig())
    registers.write(Register.ACKNOWLEDGE, TOP)
    assert (read().sequence, read().id, read().verdict) == (1, "b", "pass")
    registers.write(Register.ACKNOWLEDGE, 1)
    assert (read().sequence, read().id, read().verdict) == (2, "c", "late")
    registers.write(Register.DISCARD, 1)
    assert read()[:5] == (0, None, 0, 0, 0)
    line.spool.append([entry(f"{'x' * 40}-123456789012.")], [])
    assert (read().sequence, read().number, read().id[-15:]) == (3, 456_789_012, "x-123456789012.")
    assert not line.spool.lost(MODBUS)


def test_a_full_spool_drops_images_first_and_then_the_oldest_verdicts(tmp_path):
    spool = Spool(tmp_path / "spool", [DATABASE, MODBUS], 50_000)
    spool.append([entry(str(number), image=bytes(10_000)) for number in range(10)], [])
    assert [bool(each.record.images) for each in spool.after(DATABASE, 100)] == [False] * 6 + [True] * 4
    assert (spool.images_lost, spool.lost(MODBUS)) == (6, 0)
    for _ in range(30):
        spool.append([entry("") for _ in range(100)], [])
    kept = [each.record.sequence for each in spool.after(MODBUS, 3000)]
    assert kept == list(range(spool.lost(MODBUS) + 1, 3011))
    assert 100 < len(kept) == spool.waiting(MODBUS) < 500
    for output in (DATABASE, MODBUS):
        spool.advance(output, 3010, taken=len(kept))
    assert sqlite3.connect(tmp_path / "spool").execute("SELECT count(*) FROM verdicts").fetchone() == (0,)
    assert Spool(tmp_path / "spool", ["new"], 50_000).positions == {"new": 3010}


def test_a_verdict_that_the_webhook_refuses_holds_up_no_other(tmp_path):
    spool = Spool(tmp_path / "spool", [Webhook.name], 50_000)
    with webhook() as hook:
        hook.status = 422
        Webhook(spool, WebhookOutput(url=hook.url), "test").start()
        spool.append([entry("a")], [])
        wait_for(lambda: spool.lost(Webhook.name))
        hook.status = 200
        spool.append([entry("b")], [])
        assert [body["id"] for _, body in wait_for(lambda: hook.taken)] == ["b"]


def test_a_verdict_from_before_the_clock_was_set_back_is_late(rig):
    _, read = registers_of(line := rig())
    line.spool.append([entry("a", age=-3600)], [])
    assert (read().verdict, read().age) == ("late", TOP)


def test_a_part_whose_first_view_was_lost_in_a_crash_is_an_error(rig):
    crashed = rig(views=("top", "side"))
    crashed.send("a", "top")
    crashed.engine._open.clear()
    line = rig(views=("top", "side"), timeout=0.2)
    line.send("a", "side")
    assert line.verdicts(1) == [("a", "error")]


def test_a_product_that_fails_to_load_in_any_way_is_reported_and_the_old_one_goes_on(rig):
    products = rig().engine.products
    old = products.current
    products.load({1: ProductPlan("test", 2, definition="a secret")})
    assert products.current is old
    assert products.problems == {1: "“test” cannot be loaded. Unexpected ValidationError."}


def test_operators_read_no_address_from_an_unexpected_error(tmp_path, caplog):
    def show(records):
        raise ValueError("https://store.example")

    spool = Spool(tmp_path / "spool", [Console.name], 50_000)
    (output := Console(spool, show)).start()
    spool.append([entry("a")], [])
    assert wait_for(lambda: output.problem) == "Verdicts cannot be sent to console (ValueError)."
    assert "store.example" in caplog.text
    output._show = list
    wait_for(lambda: not spool.waiting(Console.name))


def test_the_plan_of_the_last_run_takes_the_options_of_this_one():
    plan = Plan("", 1, '{"folder": {"path": "/old", "after": "delete"}}', {1: ProductPlan("test")}, frozenset())
    line = plan.changed({"folder": {"path": "/new"}, "modbus": {"port": 502}}).settings
    assert (line.folder.path, line.folder.after, line.modbus.port) == ("/new", "delete", 502)
