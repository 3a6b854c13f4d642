"""Seeded histories in any order of import, held against what really happened."""

import datetime
import json
import random
import re
from dataclasses import dataclass, field

import pytest

from faultgraph import RunOptions
from faultgraph.wiring.record.assessing import read_state
from tests import bench

WIRES = ["P20-1", "P22-4"]
START = datetime.datetime(2026, 3, 1)


def at(hour):
    return START + datetime.timedelta(hours=hour)


@dataclass
class Log:
    hour: int
    broken: set
    loose: bool
    read: set
    event: str = ""
    # Once it is replaced, its passes are gone and its failures stay.
    replaced: bool = False


@dataclass
class Airframe:
    """Does things to a serial at random, and keeps its own plain account of them."""

    wiring: object
    folder: object
    serial: str
    rng: random.Random
    logs: list = field(default_factory=list)
    # By event: the wire and hour of a repair, and the wire that a reason was given for.
    repairs: dict = field(default_factory=dict)
    excuses: dict = field(default_factory=dict)
    withdrawn: set = field(default_factory=set)

    def store(self, log, diagnose=True, **options):
        opened = [*log.broken, *(bench.LOOSE if log.loose else ())]
        only = sorted(set(bench.NODES) - bench.both_ends(set(WIRES) - log.read))
        # One log in four gives its day alone.
        when = at(log.hour).date() if log.hour % 8 == 0 else at(log.hour)
        header = {"Serial": self.serial, "Date": when, "Sequence": log.hour}
        file = self.folder / f"at-{log.hour}.csv"
        bench.write_run(file, opened, only=only, header=header)
        (run,) = self.wiring.add("bench", file, RunOptions(**options))
        if diagnose:
            self.wiring.diagnose_runs([run])
        log.event = run.id
        self.logs.append(log)
        return run

    def any_log(self, hour):
        read = {wire for wire in WIRES if self.rng.random() < 0.85}
        broken = {wire for wire in sorted(read) if self.rng.random() < 0.35}
        return Log(hour, broken, self.rng.random() < 0.2, read)

    def test(self):
        hour = self.rng.choice(sorted(set(range(0, 200, 2)) - {log.hour for log in self.logs}))
        self.run = self.store(self.any_log(hour), diagnose=self.rng.random() < 0.8)

    def replace(self):
        old = self.rng.choice([log for log in self.logs if not log.replaced])
        reason = self.rng.choice([None, "The wrong file"])
        new = self.any_log(old.hour)
        self.run = self.store(new, replace=True, reason=reason)
        if new.event == old.event:
            self.logs.pop()
            return
        old.replaced = True
        self.withdrawn |= {old.event} if reason else set()

    def open_wire(self):
        pins = self.wiring.retest_list(self.run).set_index("node")["fault"]
        faults = self.wiring.faults(self.run).set_index("fault")
        wires = [w for w in WIRES if w in pins and faults.at[pins[w], "nodes"] == 2]
        wire = self.rng.choice(wires) if wires else None
        return wire, wire and pins[wire]

    def repair(self):
        wire, fault = self.open_wire()
        if wire:
            last = max(log.hour for log in self.logs if wire in log.broken)
            hour = last + self.rng.choice([1, 5, 25])
            text = f"Crimp {hour}"
            said = self.wiring.confirm(self.run, fault, "Fault4", repair=text, repaired_on=at(hour))
            self.repairs[said.id] = wire, hour

    def correct(self):
        wire, fault = self.open_wire()
        if wire:
            cause = self.rng.choice(["Fault1", "NoFaultFound", "Fault3"])
            said = self.wiring.confirm(self.run, fault, cause, reason="Checked", by="Ada")
            if cause != "Fault3":
                self.excuses[said.id] = wire, {log.event for log in self.logs}

    def withdraw(self):
        events = [*self.repairs, *self.excuses, *(log.event for log in self.logs)]
        if standing := [event for event in events if event not in self.withdrawn]:
            event = self.rng.choice(standing)
            self.wiring.withdraw("bench", event, "A mistake", by="Ada")
            self.withdrawn.add(event)

    def must_be_open(self):
        """The wires with a failure that no repair and pass, and nobody's reason, answers."""
        logs = [log for log in self.logs if log.event not in self.withdrawn]
        repairs = [it for event, it in self.repairs.items() if event not in self.withdrawn]
        excuses = [it for event, it in self.excuses.items() if event not in self.withdrawn]

        def is_answered(wire, failure):
            passes = [
                log.hour for log in logs if wire in log.read - log.broken and not log.replaced
            ]
            if any(wire == w and failure.event in seen for w, seen in excuses):
                return failure.replaced or any(failure.hour < hour for hour in passes)
            return any(failure.hour < r < p for w, r in repairs if w == wire for p in passes)

        return {wire for log in logs for wire in log.broken if not is_answered(wire, log)}


def check_that_all_agree(airframe, workspace, cli):
    wiring, run = airframe.wiring, airframe.run
    verdict = wiring.verdict("bench", airframe.serial)
    said = verdict.verdict, dict(zip(verdict.faults["fault"], verdict.faults["state"], strict=True))

    code = int(verdict.verdict != "clear")
    printed = cli(
        "wiring", "verdict", "bench", "--serial", run.serial, "--format", "json", code=code
    )
    printed = json.loads(printed.out)
    assert (printed["verdict"], {f["fault"]: f["state"] for f in printed["faults"]}) == said
    rows = workspace.query("airframe-owes", {"aircraft": "bench", "serial": run.serial})
    assert (
        rows["verdict"][0],
        rows.dropna(subset="fault").set_index("fault")["state"].to_dict(),
    ) == said
    report = wiring.report([run])
    listed = dict(
        re.findall(r'☐ (F\w+).*?"Why it is open"><span class="fg-strong">(\w+)', report, re.DOTALL)
    )
    assert (re.search(r'class="fg verdict \w+"><b>.*?: (\w+)', report)[1], listed) == said
    afresh = workspace.database.read(lambda tx: read_state(tx, run.airframe))
    assert (afresh.verdict, {f.id: f.state for f in afresh.faults if f.owed}) == said


@pytest.mark.parametrize("seed", range(2))
def test_no_real_fault_clears_without_a_repair_and_a_pass_or_a_reason(
    workspace, wiring, cli, tmp_path, seed
):
    rng = random.Random(seed)
    airframe = Airframe(wiring, tmp_path, f"S{seed}", rng)
    steps = ["test"] * 6 + ["repair"] * 4 + ["correct", "withdraw", "replace"] * 2
    for step in ["test", *rng.sample(steps, len(steps))]:
        getattr(airframe, step)()
        assert airframe.must_be_open() <= set(wiring.retest_list(airframe.run)["node"]), step
        check_that_all_agree(airframe, workspace, cli)

    # And there is always a way out.
    wiring.diagnose("bench")
    for fault in wiring.verdict_of(airframe.run).faults.query("real", engine="python")["fault"]:
        wiring.confirm(airframe.run, fault, "Fault4", repair="New wire", repaired_on=at(301))
    if not wiring.verdict_of(airframe.run).faults["real"].all():
        wiring.confirm_set_up(airframe.run)
    airframe.store(Log(302, set(), False, set(WIRES)))
    assert wiring.verdict_of(airframe.run).verdict == "clear"


def test_the_order_of_imports_has_no_say(wiring, tmp_path):
    logs = [(2, {WIRES[0]}, True), (6, set(WIRES), False), (10, {WIRES[1]}, False), (14, (), False)]
    outcomes = []
    for order in ([0, 1, 2, 3], [3, 2, 1, 0], [1, 3, 0, 2]):
        airframe = Airframe(wiring, tmp_path, "17", None)
        for hour, broken, loose in (logs[number] for number in order):
            # The round before removed this log's run, so it has to be asked back.
            run = airframe.store(Log(hour, set(broken), loose, set(WIRES)), replace=True)
            if hour == 6:
                for rank in (1, 2):
                    wiring.confirm(run, rank, repair="New crimp", repaired_on=at(7))
        faults = wiring.faults(run).set_index("fault").sort_index()
        outcomes.append(faults[["cause", "state", "why", "first_seen"]].to_dict("index"))
        for run in wiring.stored_runs():
            wiring.remove_run(run, reason="A trial")
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert sorted(f["state"] for f in outcomes[0].values()) == [
        "cleared",
        "cleared",
        "intermittent",
    ]
