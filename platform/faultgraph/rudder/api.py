"""`Workspace.rudder`: all that can be done with test rigs."""

from typing import TYPE_CHECKING

from faultgraph.operations import NotImported, admin, inspector, technician, viewer
from faultgraph.store import Store

if TYPE_CHECKING:
    import faultgraph.rudder.browsing
    import faultgraph.rudder.catalogue
    import faultgraph.rudder.description
    import faultgraph.rudder.diagnosis
    import faultgraph.rudder.evaluation
    import faultgraph.rudder.events
    import faultgraph.rudder.housekeeping
    import faultgraph.rudder.intake
    import faultgraph.rudder.models
    import faultgraph.rudder.report
    import faultgraph.rudder.simulation
    import faultgraph.rudder.training
    import faultgraph.rudder.trends
    import faultgraph.rudder.verdicts
    import faultgraph.rudder.watching
else:
    faultgraph = NotImported("faultgraph")


class Rudder(Store):
    """Each workflow by its documented name, with the least role that may call it."""

    columns = viewer(staticmethod(faultgraph.rudder.description.columns))
    describe = viewer(staticmethod(faultgraph.rudder.description.describe))
    load = admin(faultgraph.rudder.description.load)
    changes = viewer(faultgraph.rudder.description.changes)

    preview = technician(faultgraph.rudder.intake.preview)
    add = technician(faultgraph.rudder.intake.add)
    watch = admin(faultgraph.rudder.watching.watch)

    rigs = viewer(faultgraph.rudder.catalogue.list_rigs)
    description = viewer(faultgraph.rudder.catalogue.description)
    layout = viewer(faultgraph.rudder.catalogue.layout)
    runs = viewer(faultgraph.rudder.verdicts.list_runs)
    classes = viewer(faultgraph.rudder.catalogue.classes)
    colours = viewer(faultgraph.rudder.catalogue.class_colours)

    diagnose = technician(faultgraph.rudder.diagnosis.diagnose)
    verdict = viewer(faultgraph.rudder.verdicts.verdict)
    trend = viewer(faultgraph.rudder.trends.trend)
    units = viewer(faultgraph.rudder.trends.units)
    failed = technician(faultgraph.rudder.events.failed)
    reset = inspector(faultgraph.rudder.events.reset)
    events = viewer(faultgraph.rudder.events.list_events)
    lost_writes = viewer(faultgraph.rudder.events.lost_writes)
    acknowledge_loss = inspector(faultgraph.rudder.events.acknowledge_loss)
    report = viewer(faultgraph.rudder.report.report)

    signals = viewer(faultgraph.rudder.browsing.signals)
    bands = viewer(faultgraph.rudder.browsing.bands)
    timeline = viewer(faultgraph.rudder.browsing.timeline)
    windows = viewer(faultgraph.rudder.browsing.windows)
    window = viewer(faultgraph.rudder.browsing.window)
    drivers = viewer(faultgraph.rudder.browsing.drivers)
    broken_relations = viewer(faultgraph.rudder.browsing.broken_relations)
    hetero_data = viewer(faultgraph.rudder.browsing.hetero_data)

    confirm = technician(faultgraph.rudder.events.confirm)
    confirmations = viewer(faultgraph.rudder.events.list_confirmations)
    withdraw = inspector(faultgraph.rudder.events.withdraw)

    rename_run = technician(faultgraph.rudder.housekeeping.rename_run)
    move_run = inspector(faultgraph.rudder.housekeeping.move_run)
    remove_run = admin(faultgraph.rudder.housekeeping.remove_run)
    remove_rig = admin(faultgraph.rudder.housekeeping.remove_rig)

    train = admin(faultgraph.rudder.training.train)
    evaluate = admin(faultgraph.rudder.evaluation.evaluate)
    ablate = admin(faultgraph.rudder.evaluation.ablate)
    simulate = admin(staticmethod(faultgraph.rudder.simulation.simulate))

    model = viewer(faultgraph.rudder.models.model_report)
    relations = viewer(faultgraph.rudder.models.learned_relations)
    use_model = admin(faultgraph.rudder.models.use_model)
    remove_model = admin(faultgraph.rudder.models.remove_model)
    models = viewer(faultgraph.rudder.models.list_models)
