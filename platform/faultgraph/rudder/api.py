"""`Workspace.rudder`: all that can be done with test rigs."""

from faultgraph.rudder import catalogue, watching
from faultgraph.rudder.judging import browsing, diagnosing, trends, verdicts
from faultgraph.rudder.learning import evaluating, models, training
from faultgraph.rudder.reports import reporting
from faultgraph.rudder.storing import confirming, describing, housekeeping, importing, simulating
from faultgraph.store import Store


class Rudder(Store):
    """The workflows by their documented names. Each is a function that takes the store first.

    Only training, evaluating and diagnosing import torch.
    """

    columns = staticmethod(describing.columns)
    describe = staticmethod(describing.describe)
    load = describing.load
    changes = describing.changes

    preview = importing.preview
    add = importing.add
    watch = watching.watch

    rigs = catalogue.list_rigs
    description = catalogue.description
    layout = catalogue.layout
    runs = verdicts.list_runs
    classes = catalogue.classes
    colours = catalogue.class_colours

    diagnose = diagnosing.diagnose
    verdict = verdicts.verdict
    trend = trends.trend
    units = trends.units
    failed = trends.failed
    report = reporting.report

    signals = browsing.signals
    bands = browsing.bands
    timeline = browsing.timeline
    windows = browsing.windows
    window = browsing.window
    drivers = browsing.drivers
    broken_relations = browsing.broken_relations
    hetero_data = browsing.hetero_data

    confirm = confirming.confirm
    confirmations = confirming.list_confirmations
    withdraw = confirming.withdraw

    rename_run = housekeeping.rename_run
    move_run = housekeeping.move_run
    remove_run = housekeeping.remove_run
    remove_rig = housekeeping.remove_rig

    train = training.train
    evaluate = evaluating.evaluate
    ablate = evaluating.ablate
    simulate = staticmethod(simulating.simulate)

    model = models.model_report
    relations = models.learned_relations
    use_model = models.use_model
    remove_model = models.remove_model
    # Last, since it hides its module.
    models = models.list_models
