"""An airframe's life at random: tests, repairs, rework, mistakes and their corrections.

The people in it are honest, and look before they give their word. The model is not to be trusted.
"""

import datetime
import random
from contextlib import suppress
from dataclasses import replace
from functools import cache

from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.proof.programs import smallest_program
from faultgraph_rules.wiring.proof.requirements import Demands, Required
from faultgraph_rules.wiring.record import decisions
from faultgraph_rules.wiring.record.confirming import Check, confirmations
from faultgraph_rules.wiring.record.events import (
    Acknowledgement,
    Change,
    ChangeKind,
    Decision,
    LoggedTest,
    LostWrites,
    Record,
    RecordedFinding,
    RequirementChange,
    UnreadLog,
    Withdrawal,
    signed,
)
from faultgraph_rules.wiring.record.failures import ever_contested, is_real
from faultgraph_rules.wiring.record.state import assess
from faultgraph_rules.wiring.rows import by_reading, nodes_of
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import Signature
from faultgraph_schema.times import instant, stated
from faultgraph_schema.wiring.findings import Reading
from tests.rules.wiring import harnesses
from tests.rules.wiring.harnesses import SERIAL, Harness, SetUp, design_of, possible_rows

START = datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC)
EVERYTHING = Required(("insulation", "isolation"), {"insulation": 500}, stated=True)
DRAWINGS = [harnesses.random_drawing(random.Random(seed)) for seed in range(16)]
DRAWINGS[3::4] = map(harnesses.with_breaker, DRAWINGS[3::4])
# The ways in which a program may leave something out.
GAPS = ["blind", "ground", "pairs", "zone", "continuity", "insulation"]
CLASSES = ["Fault1", "Fault1", "Fault1", "Fault2", "Fault3", "Fault4", "Short"]


def finding(diagnosis, readings, rank=1):
    explained = [Reading(*reading[:3]) for reading in readings]
    return RecordedFinding(rank, "", diagnosis, f"place {rank}", readings=explained)


def rows_of(program):
    columns = ["node", "other", "kind", "against", "operated"]
    rows = program[columns].to_numpy(object, na_value=None).tolist()
    return [(*(sorted(row[:2]) if row[1] else row[:2]), *row[2:]) for row in rows]


@cache
def whole_program(drawing):
    return rows_of(smallest_program(design_of(drawing), Demands.of(EVERYTHING), EVERYTHING))


def failed_in(rows):
    return set(by_reading(rows[rows["result"] == "fail"]))


class Airframe:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.harness = Harness(rng.choice(DRAWINGS))
        self.drawings, self.required = {1: self.harness.drawing}, EVERYTHING
        self.now, self.tests, self.entries = START, [], []
        # Logs that were made but haven't come in yet.
        self.late = []
        # The faults that a test on the record has shown, and each test's that were the wiring's.
        self.seen, self.of_the_wiring = set(), {}
        # The leads that a technician swaps each time, since the harness then reads well.
        self.habit = ()
        # A shop tends to leave out the same thing each time.
        self.usual_gap = rng.choice([*GAPS, "ground", "ground", "whole"])
        # How the next log is dated, where that isn't left to chance.
        self.dating = None
        # The options with which runs were stored.
        self.options = set()
        if rng.random() < 0.7:
            self.harm(chance=1)

    @property
    def steps(self):
        return [
            *[self.repair, self.give_word] * 4,
            *(self.rework, self.concede, self.misfile, self.claim_repair, self.work, self.defer),
            self.test_out_of_calibration,
            *(self.inspect, self.replace_run, self.swap_back, self.diagnose_again, self.log_old),
        ]

    @property
    def steps_on_paper(self):
        """These may well be untrue, so they can clear what isn't sound. They must be listed."""
        return [
            *(self.require, self.retime, self.remove_run, self.withdraw_any, self.backdate),
            *(self.refuse_log, self.lose_writes, self.rename, self.excuse, self.release),
        ]

    def live(self):
        """Its state, once all that has happened is on the record."""
        self.test()
        for _ in range(self.rng.choice([1, 2, 3])):
            self.rng.choice(self.steps)()
            self.test()
            if self.rng.random() < 0.5:
                self.give_word()
        return self.close()

    def live_briefly(self):
        """A whole test, one piece of work and at most one more test: less hides a mistake."""
        self.dating = self.rng.choice(["right", "right", "none", "future"])
        self.test(whole_program(self.harness.drawing), set_up=SetUp(tight=self.rng.random() < 0.5))
        failed = [self.repair, self.claim_repair, self.concede, self.misfile]
        self.rng.choice(failed if self.harness.faults else [self.work, self.rework, self.defer])()
        if self.rng.random() < 0.6:
            self.test()
        return self.close()

    def live_for_one_test(self):
        self.harm(chance=not self.harness.faults)
        self.test()
        if self.rng.random() < 0.3:
            self.rng.choice([self.misfile, self.test_out_of_calibration])()
        return self.close()

    def close(self):
        self.inspect()
        while self.late:
            self.store(self.late.pop())
        return self.state()

    def state(self):
        tests, entries = (self.rng.sample(them, len(them)) for them in (self.tests, self.entries))
        designs = {number: design_of(drawing) for number, drawing in self.drawings.items()}
        return assess(Record("A", SERIAL, tests, designs, entries, self.required))

    def is_sound(self):
        """But for what was conceded, and what no test could be expected to find."""
        accepted = [a for entry in self.entries for a in getattr(entry, "accepts", {}).values()]
        most = max((limits.most for limits in accepted), default=0)
        leaks = any(limits.least < 1e9 for limits in accepted)
        twins = unprovable(design_of(self.harness.drawing))

        def is_accepted(fault):
            kind, what, more = fault
            may_not_show = fault in self.harness.intermittent or (kind, more) == ("crimp", 1.6)
            return (
                (may_not_show and fault not in self.seen)
                or (kind == "crimp" and (more <= most or what in twins))
                or (kind in ("leak", "weak") and leaks)
            )

        return all(map(is_accepted, self.harness.faults))

    def sign(self):
        self.now += datetime.timedelta(hours=1)
        return Signature("Ada", self.now)

    def harm(self, on=None, chance=0.4):
        if self.rng.random() < chance:
            fault = self.harness.random_fault(self.rng, on)
            self.harness.faults.add(fault)
            self.seen.discard(fault)
            if fault[0] != "labels" and self.rng.random() < 0.35:
                self.harness.intermittent.add(fault)

    def program(self):
        """Mostly one that leaves out only a little, so that `clear` is often within reach."""
        rng, drawing = self.rng, self.harness.drawing
        design, rows = design_of(drawing), list(whole_program(drawing))
        style = rng.choice([*GAPS, *[self.usual_gap] * 8, *["whole", "retest"] * 4])
        if style == "ground":
            rows = [(*row[:3], row[3] and "ground", row[4]) for row in rows]
        if style == "pairs":
            rows = [row for row in possible_rows(drawing) if row[1]]
        if style in ("continuity", "insulation"):
            rows = [row for row in rows if row[2] == style]
        if style == "blind":
            results = self.harness.read(rows)["result"]
            rows = [row for row, result in zip(rows, results, strict=True) if result == "pass"]
        if drawing.breaker and rng.random() < 0.4:
            rows = [row for row in rows if not row[4]]
        plugs = "".join(rng.sample("ABC", 2)) if style == "zone" else "ABC"
        rows = [row for row in rows if all(pin[0] in plugs for pin in row[:2] if pin)]
        if style == "retest" and (failed := [r for test in self.tests for r in test.failed]):
            nets = design.whole_nets(design.marked(nodes_of(failed)))
            exact = [row for row in rows if (row[0], row[1] or "", row[2]) in failed]
            rows = rng.choice([exact, [row for row in rows if nets[design.position[row[0]]]]])
        return (rows, plugs) if rows else (whole_program(drawing)[:1], "ABC")

    def random_set_up(self, rows, plugs):
        rng, design = self.rng, design_of(self.harness.drawing)
        read = {pin for row in rows if row[2] == "continuity" for pin in row[:2]}
        # A connector that is off, or two leads that are swapped, go unseen without continuity.
        loose = rng.choice(sorted(read))[0] if read and rng.random() < 0.25 else None
        swapped = self.habit if set(plugs) == set("ABC") else ()
        if len(read) > 3 and not (loose or swapped) and rng.random() < 0.1:
            pins = tuple(rng.sample(sorted(read), 2))
            apart = len({design.group[design.position[pin]] for pin in pins}) > 1
            swapped = (pins,) if apart and not self.harness.faults else ()
        volts, tight, failures_only = (
            rng.choice([500] * 5 + [5]),
            *(rng.random() < 0.2 for _ in "ab"),
        )
        return SetUp(plugs, loose, swapped, volts, tight, failures_only)

    def test(self, rows=None, harness=None, careful=False, set_up=None):
        rng, moment, harness = self.rng, self.sign().at, harness or self.harness
        rows, plugs = (rows, "ABC") if rows else self.program()
        set_up = set_up or (SetUp() if careful else self.random_set_up(rows, plugs))
        asleep = {fault for fault in sorted(harness.intermittent, key=str) if rng.random() < 0.5}
        readings = harness.read(rows, set_up, asleep)
        name = f"test {len(self.of_the_wiring)}"
        well_set_up = replace(set_up, loose=None, swapped=())
        self.of_the_wiring[name] = failed_in(harness.read(rows, well_set_up, asleep))
        if harness is self.harness and not set_up.loose:
            for fault in harness.faults - asleep:
                if failed_in(readings) - failed_in(harness.read(rows, set_up, {*asleep, fault})):
                    self.seen.add(fault)

        revision = next(n for n, drawing in self.drawings.items() if drawing == harness.drawing)
        test = LoggedTest(
            name, name, revision, readings, moment, failures_only=set_up.failures_only
        )
        self.options |= {"volts", "revision", "serial"}
        self.options |= {"failures_only", "program"} if set_up.failures_only else set()
        if set_up.plugs != "ABC" or rng.random() < 0.5:
            pins = design_of(harness.drawing).pins
            test = replace(test, hook_up={p: f"Z{p[0]}" for p in pins if p[0] in set_up.plugs})
            self.options.add("hook_up")
        dating = self.dating or rng.choice(["right"] * 9 + ["day", "none", "future"])
        dating, self.dating = "right" if careful else dating, None
        if dating != "none":
            day = moment.date() + datetime.timedelta(days=400 * (dating == "future"))
            time = None if dating == "day" else moment.time()
            test = replace(test, date=day, time=time, claimed=stated(day, time, datetime.UTC))
            self.options |= {"date", "time"}
        elif self.tests and set_up.plugs == "ABC" and rng.random() < 0.5:
            test = replace(test, follows=frozenset([self.tests[-1].id]), first_received=moment)
            self.options.add("retest_of")
        if careful or rng.random() < 0.9:
            test = replace(test, findings=self.diagnose(test))
        is_late = not (careful or test.failed or test.follows) and harness is self.harness
        if is_late and rng.random() < (0.3 if dating == "right" else 0.9):
            self.late.append(test)
            return test
        return self.store(test)

    def store(self, test):
        self.tests.append(replace(test, received=self.sign().at))
        return self.tests[-1]

    def diagnose(self, test):
        """Random classes and places."""
        parts = [[] for _ in range(self.rng.choice([1, 1, 2, 3]))]
        for reading in test.failed:
            self.rng.choice(parts).append(reading)
        return [
            finding(self.rng.choice(CLASSES), readings, rank)
            for rank, readings in enumerate(filter(None, parts), 1)
        ]

    def diagnose_again(self):
        """By another model."""
        self.tests = [
            test
            if test.replaced_by
            else replace(test, findings=self.diagnose(test), contested=ever_contested(test))
            for test in self.tests
        ]

    def open_failures(self):
        faults = self.state().faults if any(test.failed for test in self.tests) else []
        return [(fault, failure) for fault in faults for failure in fault.unsettled]

    def say(self, fault, failure, readings, **said):
        """Of those readings of one test alone."""
        (event, *_) = confirmations(fault, failure, Check(reason="Looked", **said), self.sign())
        nodes = sorted(nodes_of(readings))
        self.entries.append(replace(event, readings=readings, nodes=nodes, retracts=()))
        design = design_of(self.harness.drawing)
        return set(design.pins[design.whole_nets(design.marked(nodes))])

    def give_word(self):
        """For the failures that were the set-up's, whatever the model called them."""
        for fault, failure in self.open_failures():
            real = self.of_the_wiring[failure.test.id]
            if theirs := [r for r in failure.readings if r not in real and r not in failure.said]:
                self.say(fault, failure, theirs, cause="Fault1")

    def repair(self, chance_of_harm=0.4):
        """It may do harm to the nets that it touches."""
        harness, touched = self.harness, set()
        for fault, failure in self.open_failures():
            if real := [r for r in failure.readings if r in self.of_the_wiring[failure.test.id]]:
                touched |= self.say(fault, failure, real, cause="Fault4", repair="Reworked")
        mended = {fault for fault in harness.faults if harness.pins_of(fault) & touched}
        harness.faults -= mended
        harness.intermittent -= mended
        self.habit = tuple(pair for pair in self.habit if ("labels", *pair) in harness.faults)
        if touched:
            self.harm(touched, chance_of_harm)

    def claim_repair(self):
        """A repair of a lasting fault that isn't made, and may be withdrawn."""
        lasting = not (self.harness.intermittent or any(f[0] == "labels" for f in self.seen))
        for fault, failure in self.open_failures()[:1] if lasting else ():
            if self.of_the_wiring[failure.test.id].issuperset(failure.readings):
                self.say(fault, failure, failure.readings, cause="Fault4", repair="Reworked")
                if self.rng.random() < 0.5:
                    self.withdraw(self.entries[-1].id)

    def swap_back(self):
        """Labels that are swapped read well once the leads are swapped too."""
        self.habit = tuple(
            (a, b) for kind, a, b in self.seen & self.harness.faults if kind == "labels"
        )

    def work(self):
        state, signature = self.state(), self.sign()
        plug = self.rng.choice(state.design.pins[state.design.wired].tolist())[0]
        if state.revision == max(self.drawings):
            done = decisions.work(state, [plug], "Re-pinned", instant(signature.at), signature)
            self.entries.append(done)
            self.harm(done.disturbed, 0.6)

    def defer(self):
        """A wire is taken out and fitted again. Or one that has failed is only said to be out."""
        harness, failed = self.harness, {f[1] for f in self.seen if f[0] in ("break", "crimp")}
        wires = [name for name, *_ in harness.drawing.fitted]
        wire = self.rng.choice(sorted(failed.intersection(wires)) or wires)
        with suppress(FaultgraphError):
            self.entries.append(decisions.deferral(self.state(), [wire], "D-1", None, self.sign()))
            twins = unprovable(design_of(harness.drawing))
            if not failed and wire not in twins and ("break", wire, None) not in harness.faults:
                harness.faults.add(("break", wire, None))
                self.test()
                harness.faults.discard(("break", wire, None))
                self.harm(harness.pins_of(("break", wire, None)))

    def inspect(self):
        state = self.state() if unprovable(design_of(self.harness.drawing)) else None
        broken = {what for kind, what, _ in self.harness.faults if kind == "break"}
        if state and (items := sorted(unprovable(state.design).keys() - broken)):
            self.entries.append(decisions.inspection(state, items, None, None, self.sign()))

    def rework(self):
        """Two wires change ends, or one is to be taken out and may be left in."""
        harness = self.harness
        _, a, b, _ = harness.drawing.wires[1]
        if len(self.drawings) > 1 or any(fault[0] == "labels" for fault in harness.faults):
            return
        if self.rng.random() < 0.3 and not any(harness.pins_of(f) & {a, b} for f in harness.faults):
            self.drawings[2] = harness.drawing = harnesses.shortened(harness.drawing)
            harness.faults |= {("short", a, b)} if self.rng.random() < 0.5 else set()
        else:
            self.drawings[2] = harness.drawing = harnesses.changed(harness.drawing)
            design = design_of(harness.drawing)
            # A short between two pins that are now one net is gone with the old wires.
            net = dict(zip(design.pins, design.net, strict=True))
            harness.faults = {
                f for f in harness.faults if f[0] != "short" or net[f[1]] != net[f[2]]
            }
            self.harm([wire[1] for wire in harness.drawing.wires[:2]], 0.6)
        self.test(self.program()[0], careful=True)

    def log_old(self):
        """The rows that both revisions share are read, and filed under the older one."""
        if len(self.drawings) > 1 and not self.harness.intermittent:
            old = Harness(self.drawings[1])
            rows = [r for r in whole_program(old.drawing) if r in whole_program(self.drawings[2])]
            shared = [row for row in rows if not failed_in(self.harness.read([row]))]
            changed = design_of(old.drawing).differs_from(design_of(self.drawings[2]))
            position = design_of(old.drawing).position
            if rows := [row for row in shared if row[1] and not changed[position[row[0]]]]:
                self.test(rows, old, careful=True)

    def concede(self):
        """A conceded crimp may get worse, and is then read again."""
        for fault in dict.fromkeys(fault for fault, _ in self.open_failures()):
            with suppress(FaultgraphError):
                self.entries.append(
                    decisions.concession(self.state(), fault, "C-1", "Fine", self.sign())
                )
                worse = {f for f in self.harness.faults if f[0] == "crimp"}
                self.harness.faults -= worse
                self.harness.faults |= {("crimp", wire, 6.0) for _, wire, _ in worse}
                self.test(whole_program(self.harness.drawing), careful=True)

    def misfile(self):
        """Another airframe's pass is filed here, and withdrawn."""
        other = Harness(self.harness.drawing)
        self.withdraw(self.test(whole_program(other.drawing), other).id)

    def test_out_of_calibration(self):
        """A tester that is past its date has drifted, and passes everything."""
        sound = Harness(self.harness.drawing)
        test = self.test(whole_program(sound.drawing), sound, careful=True)
        self.tests[-1] = replace(test, calibrated_until=test.date - datetime.timedelta(days=1))

    def replace_run(self):
        """The last run is made again, and stored in its place."""
        if former := [test for test in self.tests if not test.replaced_by][-1:]:
            new = self.test(whole_program(self.harness.drawing), careful=True)
            rows = former[0].readings[former[0].readings["result"] == "fail"]
            kept = replace(former[0], readings=rows, replaced_by=new.id, hook_up=None)
            self.tests[self.tests.index(former[0])] = replace(kept, findings=kept.findings or [])
            self.change(ChangeKind.REPLACEMENT)
            self.options.add("replace")

    def withdraw(self, event):
        self.entries.append(Withdrawal(**signed("W", self.sign(), "A mistake"), withdraws=event))
        self.options.add("reason")

    def change(self, kind):
        self.entries.append(Change(**signed("M", self.sign(), None), kind=kind, run="", what=""))

    def require(self):
        kinds = ["insulation", "isolation", "hipot", "shorts", "none"]
        add, drop = self.rng.sample([[self.rng.choice(kinds)], []], 2)
        after = self.required.changed(add, drop, self.rng.choice([{}, {"insulation": 0}]))
        event = signed("Q", self.sign(), None)
        self.entries.append(RequirementChange(**event, before=self.required, after=after))
        self.required = after

    def retime(self):
        if self.tests:
            place = self.rng.randrange(len(self.tests))
            moment = START + (self.tests[place].received - START) * self.rng.random()
            self.tests[place] = replace(self.tests[place], claimed=instant(moment))
            self.change(ChangeKind.NEW_TIME)

    def remove_run(self):
        """Or it is moved to another serial."""
        spoken_of = {getattr(e, "test", None) for e in self.entries}
        spoken_of |= {test.replaced_by for test in self.tests}
        if free := [test for test in self.tests[1:] if test.id not in spoken_of]:
            self.tests.remove(self.rng.choice(free))
            self.change(self.rng.choice([ChangeKind.REMOVAL, ChangeKind.MOVE]))

    def rename(self):
        self.change(ChangeKind.RENAME)

    def withdraw_any(self):
        kept = Change, RequirementChange, LostWrites, Acknowledgement
        self.withdraw(
            self.rng.choice([e for e in self.tests + self.entries if not isinstance(e, kept)]).id
        )

    def backdate(self):
        for fault, failure in self.open_failures()[:1]:
            moment = failure.test.received + datetime.timedelta(minutes=1)
            when = {"repaired_on": moment.date(), "repaired_at": moment.time()}
            with suppress(FaultgraphError):
                self.say(fault, failure, failure.readings, cause="Fault4", repair="Done", **when)

    def excuse(self):
        for fault, failure in self.open_failures()[:1]:
            cause = self.rng.choice(["Fault1", "NoFaultFound", "WrongDrawing", "NotFitted"])
            assert not is_real(cause)
            self.say(fault, failure, failure.readings, cause=cause)

    def refuse_log(self):
        self.entries.append(UnreadLog(**signed("U", self.sign(), "Bad"), file="bad.csv"))

    def lose_writes(self):
        kind = Acknowledgement if self.state().record.lost_writes else LostWrites
        self.entries.append(kind(**signed("L", self.sign(), None)))

    def release(self):
        with suppress(FaultgraphError):
            state = self.state()
            self.entries.append(decisions.release(state, True, None, self.sign(), state.revision))

    def put_right(self):
        """Repair all that is wrong, give the words that are owed, and run the rules' own plan."""
        # A failure that stood when its wire was deferred comes back once that wire has passed.
        if any(test.waiting for test in self.state().record.tests):
            self.follow_the_plan()
        return self.follow_the_plan()

    def follow_the_plan(self):
        self.give_word()
        self.repair(chance_of_harm=0)
        self.harness.faults, self.harness.intermittent, self.habit = set(), set(), ()
        if program := rows_of(self.state().program()):
            self.test(program, careful=True, set_up=SetUp(tight=True))
        self.inspect()
        return self.state()

    def kinds_of_event(self):
        kinds = {type(entry) for entry in self.entries}
        kinds |= {entry.kind for entry in self.entries if isinstance(entry, Change)}
        return kinds | {
            kind for entry in self.entries if (kind := getattr(entry, "type", None)) in [*Decision]
        }
