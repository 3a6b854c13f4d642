"""What the retests have cleared, what is still open, and what a fix uncovered."""

import pandas as pd

from faultgraph.wiring.clearance import CLEARED, OPEN, STATES, Attempt, clearance
from faultgraph.wiring.diagnosing import Diagnosing
from faultgraph.wiring.results import Results
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import confirmations, diagnoses, runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring.classes import INCONCLUSIVE, PSEUDO_FAULTS


class FollowingUp(Diagnosing, Results):
    def attempts(self, run: Run) -> list[Run]:
        """The first run that this one belongs to, then its retests."""

        def read(tx: Transaction) -> list[Run]:
            first = runs.get_run(tx, run.retest_of or run.key) or run
            return [first, *runs.retests(tx, first)]

        return self._database.read(read)

    def status(self, run: Run) -> pd.DataFrame:
        """Each node that was in doubt: cleared, open, intermittent, or uncovered by a retest."""
        chain = self.attempts(run)
        missing = self.summaries(chain)["model"].isna()
        self.diagnose_runs([one for one, needed in zip(chain, missing, strict=True) if needed])
        places = self.topology(run.aircraft, run.revision).nodes[["node", "plug", "pin"]]
        listed = places.merge(self._states(chain), on="node")
        order = listed["state"].map(STATES.index)
        return listed.iloc[order.argsort(kind="stable")].reset_index(drop=True)

    def work_list(self, run: Run) -> pd.DataFrame:
        """The findings, each with the `state` that its retest list has reached."""
        chain = self.attempts(run)
        return self._with_states(run, self._states(chain) if chain[-1] != run else None)

    def open_findings(self, run: Run) -> pd.DataFrame:
        """What isn't cleared of a run and its retests. A cause seen twice stands once."""
        chain = self.attempts(run)
        states = self._states(chain) if len(chain) > 1 else None
        findings = pd.concat([self._with_states(one, states) for one in chain])
        latest = findings.drop_duplicates(["diagnosis", "where"], keep="last")
        return latest[latest["state"] != CLEARED].reset_index(drop=True)

    def airframes(self, most: int = 10) -> pd.DataFrame:
        """The latest test of each airframe, newest first, and its open faults, retests counted."""
        first_runs = [run for run in self.stored_runs() if run.retest_of is None]
        latest = {(run.aircraft, run.serial): run for run in first_runs}
        shown = [run for run in reversed(first_runs) if latest[run.aircraft, run.serial] is run]
        table = self.summaries(shown[:most])
        table = table.assign(
            retests=0, open_real=table["real_findings"], open_pseudo=table["pseudo_findings"]
        )
        for row, run in enumerate(shown[:most]):
            chain = self.attempts(run)
            table.loc[row, "retests"] = len(chain) - 1
            if len(chain) > 1 and pd.notna(table.loc[row, "model"]):
                real = self.open_findings(run)["real"].astype(bool)
                table.loc[row, ["open_real", "open_pseudo"]] = real.sum(), (~real).sum()
        return table

    def _with_states(self, run: Run, states: pd.DataFrame | None) -> pd.DataFrame:
        findings = self.findings(run)
        if states is None:
            return findings.assign(state=OPEN)
        asked = self._database.read(lambda tx: diagnoses.read_retests(tx, run.key))
        owed = asked.dropna(subset="rank").astype({"node": "str"}).merge(states, on="node")
        unsettled = owed[owed["state"] != CLEARED]
        # A set-up fault is over once its pins were seen. What they then showed is a new finding.
        seen_behind = unsettled["diagnosis_x"].isin(PSEUDO_FAULTS) & unsettled["seen"]
        worst = (
            unsettled[~seen_behind].groupby("rank")["state"].agg(lambda s: min(s, key=STATES.index))
        )
        return findings.assign(state=[worst.get(rank, CLEARED) for rank in findings["rank"]])

    def _states(self, chain: list[Run]) -> pd.DataFrame:
        return clearance(self._database.read(lambda tx: _read_attempts(tx, chain)))


def _read_attempts(tx: Transaction, chain: list[Run]) -> list[Attempt]:
    concluded = []
    for run in chain:
        not_passed = runs.read_not_passed(tx, run)
        diagnosed = diagnoses.read_nodes(tx, run.key, not_passed).set_index("node")["diagnosis"]
        classes = dict.fromkeys(not_passed, INCONCLUSIVE) | diagnosed.to_dict()
        retests = diagnoses.read_retests(tx, run.key)
        checked = confirmations.read_confirmations(tx, run.key)
        hidden = set(retests.loc[retests["diagnosis"].isin(PSEUDO_FAULTS), "node"])
        hidden.update(node for c in checked if c.cause in PSEUDO_FAULTS for node in c.nodes)
        concluded.append((classes, hidden, checked))
    doubted = sorted({node for classes, hidden, _ in concluded for node in (*classes, *hidden)})
    return [
        Attempt(run, runs.read_readings(tx, run, doubted), *conclusions)
        for run, conclusions in zip(chain, concluded, strict=True)
    ]
