"""`Workspace.wiring`: all that can be done with wiring tests."""

from typing import TYPE_CHECKING

from faultgraph.operations import NotImported, admin, inspector, technician, viewer
from faultgraph.wiring.store import WiringStore

if TYPE_CHECKING:
    import faultgraph.wiring.catalogue
    import faultgraph.wiring.demo
    import faultgraph.wiring.design.auditing
    import faultgraph.wiring.design.loading
    import faultgraph.wiring.design.planning
    import faultgraph.wiring.design.requiring
    import faultgraph.wiring.diagnosis.diagnosing
    import faultgraph.wiring.diagnosis.exploring
    import faultgraph.wiring.diagnosis.graphs
    import faultgraph.wiring.diagnosis.methods
    import faultgraph.wiring.diagnosis.results
    import faultgraph.wiring.fleet.about
    import faultgraph.wiring.fleet.analysing
    import faultgraph.wiring.fleet.upkeep
    import faultgraph.wiring.headers
    import faultgraph.wiring.intake.adding
    import faultgraph.wiring.learning.models
    import faultgraph.wiring.learning.training
    import faultgraph.wiring.record.confirming
    import faultgraph.wiring.record.correcting
    import faultgraph.wiring.record.deciding
    import faultgraph.wiring.record.owed
    import faultgraph.wiring.record.releasing
    import faultgraph.wiring.record.verdicts
    import faultgraph.wiring.reports.fleet
    import faultgraph.wiring.reports.record
    import faultgraph.wiring.simulating
    import faultgraph.wiring.watching
else:
    faultgraph = NotImported("faultgraph")


class Wiring(WiringStore):
    """Each workflow by its documented name, with the least role that may call it."""

    load = admin(faultgraph.wiring.design.loading.load)

    headers = technician(faultgraph.wiring.headers.headers)
    add = technician(faultgraph.wiring.intake.adding.add)
    add_each = technician(faultgraph.wiring.intake.adding.add_each)
    watch = admin(faultgraph.wiring.watching.watch)

    diagnose = technician(faultgraph.wiring.diagnosis.diagnosing.diagnose)
    diagnose_runs = technician(faultgraph.wiring.diagnosis.diagnosing.diagnose_runs)
    diagnose_by = technician(faultgraph.wiring.diagnosis.methods.diagnose_by)

    aircraft = viewer(faultgraph.wiring.catalogue.list_aircraft)
    topology = viewer(faultgraph.wiring.catalogue.find_topology)
    run = viewer(faultgraph.wiring.catalogue.find_run)
    stored_runs = viewer(faultgraph.wiring.catalogue.stored_runs)
    runs = viewer(faultgraph.wiring.catalogue.list_runs)
    summaries = viewer(faultgraph.wiring.catalogue.summaries)
    current_model = viewer(faultgraph.wiring.catalogue.current_model)

    readings = viewer(faultgraph.wiring.diagnosis.results.reading_table)
    nodes = viewer(faultgraph.wiring.diagnosis.results.node_table)
    findings = viewer(faultgraph.wiring.diagnosis.results.finding_table)
    work_list = viewer(faultgraph.wiring.diagnosis.results.work_list)
    open_findings = viewer(faultgraph.wiring.diagnosis.results.open_findings)
    moves = viewer(faultgraph.wiring.diagnosis.results.moves)
    finding_readings = viewer(faultgraph.wiring.diagnosis.results.finding_readings)
    finding_nodes = viewer(faultgraph.wiring.diagnosis.results.finding_nodes)

    airframes = viewer(faultgraph.wiring.record.verdicts.airframes)
    airframe = viewer(faultgraph.wiring.record.verdicts.find_airframe)
    latest_run = viewer(faultgraph.wiring.record.verdicts.latest_run)
    attempts = viewer(faultgraph.wiring.record.verdicts.attempts)
    verdict = viewer(faultgraph.wiring.record.verdicts.verdict)
    verdict_of = viewer(faultgraph.wiring.record.verdicts.verdict_of)
    faults = viewer(faultgraph.wiring.record.verdicts.faults)
    status = viewer(faultgraph.wiring.record.owed.status)
    untested = viewer(faultgraph.wiring.record.owed.untested)
    retest_list = viewer(faultgraph.wiring.record.owed.retest_list)
    retest_rows = viewer(faultgraph.wiring.design.planning.retest_rows)
    evidence = viewer(faultgraph.wiring.record.owed.evidence)
    history = viewer(faultgraph.wiring.record.owed.history)

    requirements = viewer(faultgraph.wiring.design.requiring.requirements)
    required = viewer(faultgraph.wiring.design.requiring.required)
    required_volts = viewer(faultgraph.wiring.design.requiring.required_volts)
    require = admin(faultgraph.wiring.design.requiring.require)
    plan = viewer(faultgraph.wiring.design.planning.plan)
    plan_notes = viewer(faultgraph.wiring.design.planning.plan_notes)
    audit = viewer(faultgraph.wiring.design.auditing.audit)

    about = viewer(faultgraph.wiring.fleet.about.about)
    fault_places = viewer(faultgraph.wiring.fleet.about.fault_places)
    entry_places = viewer(faultgraph.wiring.fleet.about.entry_places)
    fleet = viewer(faultgraph.wiring.fleet.analysing.fleet)
    patterns = viewer(faultgraph.wiring.fleet.analysing.patterns)
    marginal = viewer(faultgraph.wiring.fleet.analysing.marginal)
    associations = viewer(faultgraph.wiring.fleet.analysing.associations)
    recurring = viewer(faultgraph.wiring.fleet.upkeep.recurring)
    update_fleet = technician(faultgraph.wiring.fleet.upkeep.update_fleet)
    fleet_report = viewer(faultgraph.wiring.reports.fleet.fleet_report)
    simulate_line = admin(faultgraph.wiring.simulating.simulate_line)

    find_fault = viewer(faultgraph.wiring.record.confirming.find_fault)
    confirm = technician(faultgraph.wiring.record.confirming.confirm)
    confirm_set_up = technician(faultgraph.wiring.record.confirming.confirm_set_up)
    work = technician(faultgraph.wiring.record.deciding.work)
    withdraw = inspector(faultgraph.wiring.record.confirming.withdraw)
    preview = viewer(faultgraph.wiring.record.verdicts.preview)

    concede = inspector(faultgraph.wiring.record.deciding.concede)
    defer = inspector(faultgraph.wiring.record.deciding.defer)
    inspect = inspector(faultgraph.wiring.record.deciding.inspect)
    release = inspector(faultgraph.wiring.record.releasing.release)
    release_report = viewer(faultgraph.wiring.record.releasing.release_report)
    lost_writes = viewer(faultgraph.wiring.design.requiring.lost_writes)
    acknowledge_loss = inspector(faultgraph.wiring.design.requiring.acknowledge_loss)

    # Moving or dating a run can clear an airframe, just as withdrawing it can.
    move_run = inspector(faultgraph.wiring.record.correcting.move_run)
    rename_run = technician(faultgraph.wiring.record.correcting.rename_run)
    retime_run = inspector(faultgraph.wiring.record.correcting.retime_run)
    remove_run = admin(faultgraph.wiring.record.correcting.remove_run)
    remove_aircraft = admin(faultgraph.wiring.record.correcting.remove_aircraft)

    report = viewer(faultgraph.wiring.reports.record.report)
    workbook = viewer(faultgraph.wiring.reports.record.workbook)

    finding_group = viewer(faultgraph.wiring.diagnosis.exploring.finding_group)
    finding_pins = viewer(faultgraph.wiring.diagnosis.exploring.finding_pins)
    finding_plugs = viewer(faultgraph.wiring.diagnosis.exploring.finding_plugs)
    pin_labels = viewer(faultgraph.wiring.diagnosis.exploring.pin_labels)
    rewiring = viewer(faultgraph.wiring.diagnosis.exploring.rewiring)
    findings_at = viewer(faultgraph.wiring.diagnosis.exploring.findings_at)
    starting_points = viewer(faultgraph.wiring.diagnosis.exploring.starting_points)
    search = viewer(faultgraph.wiring.diagnosis.exploring.search)
    part = viewer(faultgraph.wiring.diagnosis.exploring.part)
    neighbourhood = viewer(faultgraph.wiring.diagnosis.exploring.neighbourhood)

    hetero_data = viewer(faultgraph.wiring.diagnosis.graphs.hetero_data)
    edge_index = viewer(faultgraph.wiring.diagnosis.graphs.edge_index)

    scores = viewer(faultgraph.wiring.learning.models.model_scores)
    meta_paths = viewer(faultgraph.wiring.learning.models.meta_paths)
    use_model = admin(faultgraph.wiring.learning.models.use_model)
    remove_model = admin(faultgraph.wiring.learning.models.remove_model)

    train = admin(faultgraph.wiring.learning.training.train)
    evaluate = admin(faultgraph.wiring.learning.training.evaluate)
    paper_table = admin(faultgraph.wiring.learning.training.paper_table)

    simulate = admin(faultgraph.wiring.simulating.simulate)

    models = viewer(faultgraph.wiring.learning.models.list_models)
    demo = admin(faultgraph.wiring.demo.demo)
