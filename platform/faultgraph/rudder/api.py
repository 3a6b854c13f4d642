"""`Workspace.rudder`: all that can be done with test rigs."""

from typing import TYPE_CHECKING

from faultgraph.operations import NotImported, admin, inspector, technician, viewer
from faultgraph.store import Store

if TYPE_CHECKING:
    import faultgraph.rudder.catalogue
    import faultgraph.rudder.judging.browsing
    import faultgraph.rudder.judging.diagnosing
    import faultgraph.rudder.judging.trends
    import faultgraph.rudder.judging.verdicts
    import faultgraph.rudder.learning.evaluating
    import faultgraph.rudder.learning.models
    import faultgraph.rudder.learning.training
    import faultgraph.rudder.reports.reporting
    import faultgraph.rudder.storing.confirming
    import faultgraph.rudder.storing.describing
    import faultgraph.rudder.storing.housekeeping
    import faultgraph.rudder.storing.importing
    import faultgraph.rudder.storing.simulating
    import faultgraph.rudder.watching
else:
    faultgraph = NotImported("faultgraph")


class Rudder(Store):
    """Each workflow by its documented name, with the least role that may call it."""

    columns = viewer(staticmethod(faultgraph.rudder.storing.describing.columns))
    describe = viewer(staticmethod(faultgraph.rudder.storing.describing.describe))
    load = admin(faultgraph.rudder.storing.describing.load)
    changes = viewer(faultgraph.rudder.storing.describing.changes)

    preview = technician(faultgraph.rudder.storing.importing.preview)
    add = technician(faultgraph.rudder.storing.importing.add)
    watch = admin(faultgraph.rudder.watching.watch)

    rigs = viewer(faultgraph.rudder.catalogue.list_rigs)
    description = viewer(faultgraph.rudder.catalogue.description)
    layout = viewer(faultgraph.rudder.catalogue.layout)
    runs = viewer(faultgraph.rudder.judging.verdicts.list_runs)
    classes = viewer(faultgraph.rudder.catalogue.classes)
    colours = viewer(faultgraph.rudder.catalogue.class_colours)

    diagnose = technician(faultgraph.rudder.judging.diagnosing.diagnose)
    verdict = viewer(faultgraph.rudder.judging.verdicts.verdict)
    trend = viewer(faultgraph.rudder.judging.trends.trend)
    units = viewer(faultgraph.rudder.judging.trends.units)
    failed = technician(faultgraph.rudder.judging.trends.failed)
    report = viewer(faultgraph.rudder.reports.reporting.report)

    signals = viewer(faultgraph.rudder.judging.browsing.signals)
    bands = viewer(faultgraph.rudder.judging.browsing.bands)
    timeline = viewer(faultgraph.rudder.judging.browsing.timeline)
    windows = viewer(faultgraph.rudder.judging.browsing.windows)
    window = viewer(faultgraph.rudder.judging.browsing.window)
    drivers = viewer(faultgraph.rudder.judging.browsing.drivers)
    broken_relations = viewer(faultgraph.rudder.judging.browsing.broken_relations)
    hetero_data = viewer(faultgraph.rudder.judging.browsing.hetero_data)

    confirm = technician(faultgraph.rudder.storing.confirming.confirm)
    confirmations = viewer(faultgraph.rudder.storing.confirming.list_confirmations)
    withdraw = inspector(faultgraph.rudder.storing.confirming.withdraw)

    rename_run = technician(faultgraph.rudder.storing.housekeeping.rename_run)
    move_run = inspector(faultgraph.rudder.storing.housekeeping.move_run)
    remove_run = admin(faultgraph.rudder.storing.housekeeping.remove_run)
    remove_rig = admin(faultgraph.rudder.storing.housekeeping.remove_rig)

    train = admin(faultgraph.rudder.learning.training.train)
    evaluate = admin(faultgraph.rudder.learning.evaluating.evaluate)
    ablate = admin(faultgraph.rudder.learning.evaluating.ablate)
    simulate = admin(staticmethod(faultgraph.rudder.storing.simulating.simulate))

    model = viewer(faultgraph.rudder.learning.models.model_report)
    relations = viewer(faultgraph.rudder.learning.models.learned_relations)
    use_model = admin(faultgraph.rudder.learning.models.use_model)
    remove_model = admin(faultgraph.rudder.learning.models.remove_model)
    models = viewer(faultgraph.rudder.learning.models.list_models)
