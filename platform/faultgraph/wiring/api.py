"""`Workspace.wiring`: all that can be done with wiring tests."""

from faultgraph.wiring import (
    catalogue,
    confirming,
    demo,
    designs,
    diagnosing,
    exploring,
    following_up,
    graphs,
    importing,
    models,
    reporting,
    results,
    simulating,
    training,
)
from faultgraph.wiring.store import WiringStore


class Wiring(WiringStore):
    """The workflows by their documented names. Each is a function that takes the store first."""

    load = designs.load

    add = importing.add
    add_each = importing.add_each

    diagnose = diagnosing.diagnose
    diagnose_runs = diagnosing.diagnose_runs

    aircraft = catalogue.list_aircraft
    topology = catalogue.find_topology
    run = catalogue.find_run
    stored_runs = catalogue.stored_runs
    runs = catalogue.list_runs
    summaries = catalogue.summaries
    remove_run = catalogue.remove_run
    remove_aircraft = catalogue.remove_aircraft
    current_model = catalogue.current_model

    readings = results.reading_table
    nodes = results.node_table
    findings = results.finding_table
    retest_list = results.retest_list
    finding_nodes = results.finding_nodes

    attempts = following_up.attempts
    status = following_up.status
    work_list = following_up.work_list
    open_findings = following_up.open_findings
    airframes = following_up.airframes

    confirm = confirming.confirm

    report = reporting.report
    workbook = reporting.workbook

    finding_pins = exploring.finding_pins
    finding_plugs = exploring.finding_plugs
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
