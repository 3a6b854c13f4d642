"""An airframe's life at random: tests, repairs, rework, mistakes and their corrections."""

import datetime
import random
from contextlib import suppress
from dataclasses import replace
from functools import cache

from faultgraph_rules.wiring.proof.programs import smallest_program
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_rules.wiring.record import decisions
from faultgraph_rules.wiring.record.confirming import Check, confirmations
from faultgraph_rules.wiring.record.events import (
    Decision,
    LoggedTest,
    Record,
    RecordedFinding,
    Withdrawal,
    signed,
)
from faultgraph_rules.wiring.record.state import assess
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import Signature
from faultgraph_schema.times import stated
from faultgraph_schema.wiring.findings import Reading
from tests.rules.wiring import harnesses
from tests.rules.wiring.harnesses import SERIAL, Harness, design_of, possible_rows

START = datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC)
EVERYTHING = Required(("insulation", "isolation"))
DRAWINGS = [harnesses.random_drawing(random.Random(seed)) for seed in range(12)]


def finding(diagnosis, readings, retest=(), rank=1):
    explained = [Reading(*reading[:3]) for reading in readings]
    return RecordedFinding(rank, "", diagnosis, f"place {rank}", readings=explained, retest=retest)


def rows_of(program):
    rows = program[["node", "other", "kind", "against"]].to_numpy(object, na_value=None).tolist()
    return [(*(sorted(row[:2]) if row[1] else row[:2]), *row[2:]) for row in rows]


@cache
def whole_program(drawing):
    return rows_of(smallest_program(design_of(drawing), EVERYTHING.kinds, EVERYTHING))


class Airframe:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.harness = Harness(rng.choice(DRAWINGS))
        self.drawings = {1: self.harness.drawing}
        self.harness.faults = {self.harness.random_fault(rng) for _ in range(rng.choice([0, 1, 1]))}
        self.now, self.tests, self.entries = START, [], []
        # Logs that were made but haven't come in yet.
        self.late = []

    def live(self):
        """Its state, once all that has happened is on the record."""
        self.test()
        for _ in range(self.rng.choice([1, 2, 3])):
            steps = [self.repair] * 6 + [self.rework, self.concede, self.misfile, self.claim_repair]
            self.rng.choice(steps)()
            self.test()
        while self.late:
            self.store(self.late.pop())
        return self.state()

    def state(self):
        tests, entries = (self.rng.sample(them, len(them)) for them in (self.tests, self.entries))
        designs = {number: design_of(drawing) for number, drawing in self.drawings.items()}
        return assess(Record("A", SERIAL, tests, designs, entries, EVERYTHING))

    def is_sound(self):
        conceded = max(
            (
                most
                for entry in self.entries
                if getattr(entry, "type", None) == Decision.CONCESSION
                for _, most in entry.accepts.values()
            ),
            default=0,
        )
        leaks_conceded = any(
            least < 1e9
            for entry in self.entries
            for least, _ in getattr(entry, "accepts", {}).values()
        )
        return all(
            (kind == "crimp" and more <= conceded) or (kind == "leak" and leaks_conceded)
            for kind, _, more in self.harness.faults
        )

    def sign(self):
        self.now += datetime.timedelta(hours=1)
        return Signature("Ada", self.now)

    def program(self):
        """Mostly one that leaves out only a little, so that `clear` is often within reach."""
        rng, drawing = self.rng, self.harness.drawing
        design, rows = design_of(drawing), list(whole_program(drawing))
        style = rng.choice(["whole", "blind", "blind", "ground", "pairs", "zone", *["retest"] * 3])
        if style in ("ground", "zone"):
            rows = [(*row[:3], row[3] and "ground") for row in rows]
        if style == "pairs":
            rows = [row for row in possible_rows(drawing) if row[1]]
        if style == "blind":
            results = self.harness.read(rows)["result"]
            rows = [row for row, result in zip(rows, results, strict=True) if result == "pass"]
        if style == "zone":
            plugs = rng.sample("ABC", 2)
            rows = [row for row in rows if all(pin[0] in plugs for pin in row[:2] if pin)]
        if style == "retest" and (failed := [r for test in self.tests for r in test.failed]):
            nets = design.whole_nets(design.marked([pin for r in failed for pin in r.ends]))
            exact = [row for row in rows if (row[0], row[1] or "", row[2]) in failed]
            rows = rng.choice([exact, [row for row in rows if nets[design.position[row[0]]]]])
        return rows or whole_program(drawing)[:1]

    def test(self, rows=None, harness=None, careful=False):
        rng, moment = self.rng, self.sign().at
        rows, harness = rows or self.program(), harness or self.harness
        design = design_of(harness.drawing)
        plug = rng.choice("ABC")
        loose = {pin for pin in design.pins if pin[0] == plug and pin[1] == "-"}
        # A connector that is off goes unseen unless some continuity through it is read.
        seen = any(row[2] == "continuity" and loose & set(row[:2]) for row in rows)
        loose = loose if seen and not careful and rng.random() < 0.25 else set()
        name = f"test {len(self.tests) + len(self.late)}"
        test = LoggedTest(name, name, max(self.drawings), harness.read(rows, loose), moment)

        dating = (
            "right" if careful else rng.choice(["right"] * 5 + ["day", "none", "none", "future"])
        )
        if dating != "none":
            day = moment.date() + datetime.timedelta(days=400 * (dating == "future"))
            time = None if dating == "day" else moment.time()
            test = replace(test, date=day, time=time, claimed=stated(day, time, datetime.UTC))
        if careful or rng.random() < 0.9:
            test = replace(test, findings=self.diagnose(test, loose, careful))
        if (
            not careful
            and not test.failed
            and harness is self.harness
            and rng.random() < (0.3 if dating == "right" else 0.9)
        ):
            self.late.append(test)
            return test
        return self.store(test)

    def store(self, test):
        self.tests.append(replace(test, received=self.sign().at))
        return self.tests[-1]

    def diagnose(self, test, loose, careful):
        """It sees a loose connector, and now and then takes a real fault for one."""
        design = design_of(self.harness.drawing)
        behind = [r for r in test.failed if r.kind == "continuity" and loose & set(r.ends)]
        found = [finding("Fault1", behind, sorted(loose))] if behind else []
        by_net = {}
        for reading in (r for r in test.failed if r not in behind):
            by_net.setdefault(design.net[design.position[reading.node]], []).append(reading)
        for readings in by_net.values():
            cause = "Fault4" if careful or self.rng.random() < 0.9 else "Fault1"
            found.append(finding(cause, readings, rank=len(found) + 1))
        return found

    def open_faults(self):
        faults = self.state().faults if any(test.failed for test in self.tests) else []
        return [fault for fault in faults if fault.owed and fault.shown.real]

    def record_repair(self, fault):
        check = Check("Fault4", "Reworked")
        self.entries += confirmations(fault, fault.shown, check, self.sign())
        design = design_of(self.harness.drawing)
        return set(design.pins[design.whole_nets(design.marked(fault.shown.nodes))])

    def repair(self):
        """It may do harm to the nets that it touches."""
        for fault in self.open_faults():
            touched, harness = self.record_repair(fault), self.harness
            harness.faults = {f for f in harness.faults if not harness.pins_of(f) & touched}
            if self.rng.random() < 0.4:
                harness.faults.add(harness.random_fault(self.rng, touched))

    def claim_repair(self):
        """A repair that isn't made, and may be withdrawn."""
        for fault in self.open_faults()[:1]:
            self.record_repair(fault)
            if self.rng.random() < 0.5:
                self.withdraw(self.entries[-1].id)

    def rework(self):
        if len(self.drawings) == 1:
            self.drawings[2] = self.harness.drawing = harnesses.changed(self.harness.drawing)
            # A short between two pins that are now one net is gone with the old wires.
            net = dict(
                zip(design_of(self.drawings[2]).pins, design_of(self.drawings[2]).net, strict=True)
            )
            self.harness.faults = {
                f for f in self.harness.faults if f[0] != "short" or net[f[1]] != net[f[2]]
            }
            touched = [wire[1] for wire in self.harness.drawing.wires[:2]]
            if self.rng.random() < 0.6:
                self.harness.faults.add(self.harness.random_fault(self.rng, touched))
            self.test(careful=True)

    def concede(self):
        """A conceded crimp may get worse, and is then read again."""
        for fault in self.open_faults():
            with suppress(FaultgraphError):
                self.entries.append(
                    decisions.concession(self.state(), fault, "C-1", "Fine", self.sign())
                )
                faults = self.harness.faults
                self.harness.faults = {(k, w, 6.0 if k == "crimp" else m) for k, w, m in faults}
                self.test(whole_program(self.harness.drawing), careful=True)

    def misfile(self):
        """Another airframe's pass is filed here, and withdrawn."""
        other = Harness(self.harness.drawing)
        self.withdraw(self.test(whole_program(other.drawing), other).id)

    def withdraw(self, event):
        self.entries.append(Withdrawal(**signed("W", self.sign(), "A mistake"), withdraws=event))

    def put_right(self):
        """Repair all that is wrong, and run the program that the rules ask for."""
        self.tests = [
            test if test.findings is not None else replace(test, findings=[]) for test in self.tests
        ]
        program = rows_of(self.state().program())
        for fault in self.open_faults():
            self.record_repair(fault)
        self.harness.faults = set()
        if program:
            self.test(program, careful=True)
        return self.state()
