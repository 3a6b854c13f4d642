"""What a migration, or a recovery, has left to today's rules."""

from functools import partial

import pandas as pd

from faultgraph.wiring.intake.older_runs import complete_runs
from faultgraph.wiring.record.assessing import update_airframe
from faultgraph.wiring.record.releasing import keep_release
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.formats import Write
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import diagnoses, readings, runs, verdicts
from faultgraph_cypher.wiring.aircraft import lock_aircraft, read_topology
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.record.validity import passes_lost


def catch_up(write: Write) -> None:
    """Assess each airframe that is marked, in a transaction of its own."""

    def assess_again(tx: Transaction, aircraft: str, airframe: str) -> None:
        lock_aircraft(tx, aircraft)
        for run in runs.take_runs_to_judge_again(tx, airframe):
            _judge_again(tx, run)
        complete_runs(tx, airframe)
        update_airframe(tx, airframe)
        if verdicts.read_digests(tx, [airframe]):
            keep_release(WiringStore.inside(tx), airframe)

    for aircraft, airframe in write(verdicts.outdated_airframes):
        write(partial(assess_again, aircraft=aircraft, airframe=airframe))


def _judge_again(tx: Transaction, run: Run) -> None:
    before = readings.read_judged(tx, run.key, None)
    if len(lost := passes_lost(before, read_topology(tx, run.revision_key))):
        now = pd.concat([before.drop(index=lost.index), lost])
        readings.write_readings(tx, run.key, run.revision_key, run.readings or "", now)
        diagnoses.take_back_passes(tx, run.key, [*lost["node"], *lost["other"].dropna()])
