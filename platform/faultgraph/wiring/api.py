"""`Workspace.wiring`: all that can be done with wiring tests."""

from typing import TYPE_CHECKING

from faultgraph.wiring.store import WiringStore
from faultgraph.workflows import modules

if TYPE_CHECKING:
    from faultgraph.wiring import catalogue, demo, simulating, watching
    from faultgraph.wiring.design import auditing, loading, planning
    from faultgraph.wiring.diagnosis import diagnosing, exploring, graphs, methods, results
    from faultgraph.wiring.fleet import analysing, following, simulated_line, weekly_report
    from faultgraph.wiring.intake import adding
    from faultgraph.wiring.learning import models, training
    from faultgraph.wiring.record import (
        confirming,
        correcting,
        deciding,
        following_up,
        previewing,
        reporting,
        verdicts,
    )
else:
    _MODULES = """
        catalogue demo simulating watching design.auditing design.loading design.planning
        diagnosis.diagnosing diagnosis.exploring diagnosis.graphs diagnosis.methods
        diagnosis.results fleet.analysing fleet.following fleet.simulated_line fleet.weekly_report
        intake.adding learning.models learning.training record.confirming record.correcting
        record.deciding record.following_up record.previewing record.reporting record.verdicts
    """
    globals().update(modules("faultgraph.wiring", _MODULES))


class Wiring(WiringStore):
    """The workflows by their documented names. Each is a function that takes the store first."""

    load = loading.load

    add = adding.add
    add_each = adding.add_each
    watch = watching.watch

    diagnose = diagnosing.diagnose
    diagnose_runs = diagnosing.diagnose_runs
    diagnose_by = methods.diagnose_by

    aircraft = catalogue.list_aircraft
    topology = catalogue.find_topology
    run = catalogue.find_run
    stored_runs = catalogue.stored_runs
    runs = catalogue.list_runs
    summaries = catalogue.summaries
    current_model = catalogue.current_model

    readings = results.reading_table
    nodes = results.node_table
    findings = results.finding_table
    work_list = results.work_list
    open_findings = results.open_findings
    moves = results.moves
    finding_readings = results.finding_readings
    finding_nodes = results.finding_nodes

    airframes = verdicts.airframes
    airframe = verdicts.find_airframe
    latest_run = verdicts.latest_run
    attempts = verdicts.attempts
    verdict = verdicts.verdict
    verdict_of = verdicts.verdict_of
    faults = verdicts.faults
    status = following_up.status
    untested = following_up.untested
    retest_list = following_up.retest_list
    retest_rows = planning.retest_rows
    evidence = following_up.evidence
    history = following_up.history

    required = planning.required
    required_volts = planning.required_volts
    require = planning.require
    plan = planning.plan
    audit = auditing.audit

    fleet = analysing.fleet
    patterns = analysing.patterns
    marginal = analysing.marginal
    associations = analysing.associations
    recurring = following.recurring
    fleet_report = weekly_report.fleet_report
    simulate_line = simulated_line.simulate_line

    find_fault = confirming.find_fault
    confirm = confirming.confirm
    withdraw = confirming.withdraw
    preview = previewing.preview

    concede = deciding.concede
    defer = deciding.defer
    inspect = deciding.inspect
    release = deciding.release

    move_run = correcting.move_run
    rename_run = correcting.rename_run
    retime_run = correcting.retime_run
    remove_run = correcting.remove_run
    remove_aircraft = correcting.remove_aircraft

    report = reporting.report
    workbook = reporting.workbook

    finding_pins = exploring.finding_pins
    finding_plugs = exploring.finding_plugs
    pin_labels = exploring.pin_labels
    rewiring = exploring.rewiring
    findings_at = exploring.findings_at
    starting_points = exploring.starting_points
    search = exploring.search
    part = exploring.part
    neighbourhood = exploring.neighbourhood

    hetero_data = graphs.hetero_data
    edge_index = graphs.edge_index

    scores = models.model_scores
    meta_paths = models.meta_paths
    use_model = models.use_model
    remove_model = models.remove_model

    train = training.train
    evaluate = training.evaluate
    paper_table = training.paper_table

    simulate = simulating.simulate

    # Last, since these two hide their modules.
    models = models.list_models
    demo = demo.demo
