"""The tables of a rig, each declared once. Moments count from 1 unless it says otherwise."""

from faultgraph_schema.tables import Columns

_TIME = "datetime64[us, UTC]"

# What a model hands to the store. `run` counts the runs from 0.

_DRIVERS: Columns = dict.fromkeys(["drivers", "driver_subsystems", "driver_shares"], "object")
_SAID_OF_STRETCH: Columns = {
    "run": "int64",
    "verdict": "str",
    "share": "float64",
    "onset": "Int64",
    "also": "object",
    "also_onsets": "object",
    "course": "str",
    **_DRIVERS,
    **dict.fromkeys(["driver_values", "healthy_lows", "healthy_highs"], "object"),
}
# A run's score, where 1 is the limit; each parameter's mean offset from healthy, and its error.
SUMMARIES: Columns = {"score": "float64", "offsets": "object", "offset_errors": "object"}
SAID_OF_RUNS: Columns = {
    **_SAID_OF_STRETCH,
    **SUMMARIES,
    # With several labels, each one's own verdict, in the description's order.
    "label_verdicts": "object",
    "causes": "object",
    "unfamiliar": "float64",
    "without_edge": "float64",
    "with_gaps": "float64",
    "distance": "float64",
}
SAID_OF_WINDOWS: Columns = {**_SAID_OF_STRETCH, "number": "int64"}
SAID_OF_MOMENTS: Columns = {
    "run": "int64",
    "moment": "int64",
    "state": "str",
    "diagnosis": "str",
    "confidence": "float64",
    "probabilities": "object",
    "unfamiliar": "bool",
    "novelty": "float64",
    "gaps": "int64",
    **_DRIVERS,
}
_BREAK: Columns = {"strain": "float64", "share": "float64", "onset": "int64", "residual": "float64"}
SAID_OF_RELATIONS: Columns = {"run": "int64", "parameter": "str", **_BREAK}
# From the subsystem `start` at `moment` back to `end` at `earlier`. Both count the moments of
# all the runs in a row, from 0.
_LINK: Columns = {"start": "str", "end": "str", "moment": "int64", "earlier": "int64"}
CORRELATIONS: Columns = {**_LINK, "similarity": "float64", "pearson_change": "float64"}
ASSOCIATIONS: Columns = {**_LINK, "meta_path": "str", "score": "float64"}

# What a model has learned, in the parameters' own units.

PARAMETERS: Columns = {
    "parameter": "str",
    "subsystem": "str",
    # The healthy band, over all conditions.
    "low": "float64",
    "median": "float64",
    "high": "float64",
    # The smallest lasting shift that would be noticed, and whether that is small enough for use.
    "noticed_shift": "float64",
    "useful": "bool",
    # How far it drifts in a usual healthy run.
    "drift": "float64",
}
# `parameter` changes by `slope` for each unit of `follows`. The weights of one parameter add to 1.
RELATIONS: Columns = {"parameter": "str", "follows": "str", "slope": "float64", "weight": "float64"}

# What the API gives.

RIGS: Columns = {
    "rig": "str",
    "target": "str",
    "healthy": "str",
    "subsystems": "object",
    "runs": "int64",
    "moments": "int64",
    "model": "str",
}
RUNS: Columns = {
    "run": "str",
    "verdict": "str",
    # The verdict's plain name, where rig.toml gives one, and otherwise the verdict again.
    "name": "str",
    # Above 1, the run is unlike the healthy ones. Blank by a model of an earlier release.
    "score": "float64",
    "share": "float64",
    "onset": "Int64",
    "course": "str",
    "also": "object",
    "also_onsets": "object",
    # With several labels, each one's own verdict, as "valve=90".
    "label_verdicts": "object",
    # The acceptance limits that it broke, as sentences.
    "outside_limits": "object",
    # Its unit's wear as of this run: warning, no warning or too early to tell.
    "outlook": "str",
    # Whether its unit failed at its end.
    "failed": "bool",
    # What kept the run from being judged in full, as sentences.
    "causes": "object",
    "unfamiliar": "float64",
    "without_edge": "float64",
    "with_gaps": "float64",
    "drivers": "object",
    "model": "str",
    "moments": "int64",
    # From the file, and from the confirmations that hold.
    "labels": "object",
    "confirmed": "object",
    # The all-clear: what people found, and where they haven't spoken, the verdict.
    "healthy": "bool",
    # What withholds it, as `WhyNot`s, the weightiest first.
    "why_not": "object",
    # Above 1, the run is unlike its unit's earlier runs. Blank where that can't be told.
    "own_score": "float64",
    "unit": "str",
    "date": _TIME,
    "file": "str",
    "added": _TIME,
}
ADDED_RUNS: Columns = {
    "run": "str",
    "file": "str",
    "moments": "int64",
    "labelled": "int64",
    "labels": "object",
    "gaps": "int64",
    "unit": "str",
    "date": _TIME,
    # What became of it or, in a preview, what would.
    "status": "str",
}
ROLES: Columns = {"column": "str", "role": "str"}
# A table's columns, for describing a rig. `values` has the commonest few.
FOUND_COLUMNS: Columns = {
    "column": "str",
    "numeric": "bool",
    "distinct": "int64",
    "values": "object",
}
CONFIRMATIONS: Columns = {
    "run": "str",
    "number": "int64",
    "label": "str",
    "first": "int64",
    "last": "int64",
    "note": "str",
    "by": "str",
    "confirmed": _TIME,
    # holds, corrected (later ones cover all its moments) or withdrawn.
    "state": "str",
    "withdrawn": _TIME,
    "withdrawn_by": "str",
    "reason": "str",
}
# A unit's failure, at the end of a `run`; or a reset of a `unit` and a `parameter`, or of all where
# they are blank, from a `date`.
EVENTS: Columns = {
    "number": "int64",
    "kind": "str",
    "unit": "str",
    "run": "str",
    "parameter": "str",
    "date": _TIME,
    "reason": "str",
    "by": "str",
    "recorded": _TIME,
    "withdrawn": _TIME,
    "withdrawn_by": "str",
}
# The API adds a column `p_…` for each class in place of `probabilities`.
MOMENTS: Columns = {
    "run": "str",
    "moment": "int64",
    "time": "object",
    "state": "str",
    "diagnosis": "str",
    "confidence": "float64",
    "unfamiliar": "bool",
    "novelty": "float64",
    "gaps": "int64",
    "drivers": "object",
    "probabilities": "object",
    "rows": "object",
}
WINDOWS: Columns = {
    "window": "int64",
    "first": "int64",
    "last": "int64",
    "verdict": "str",
    "share": "float64",
    "onset": "Int64",
    "drivers": "object",
}
WINDOW_EDGES: Columns = {
    "kind": "str",
    **{"subsystem": "str", "moment": "int64", "to_subsystem": "str", "to_moment": "int64"},
    **{
        "similarity": "float64",
        "pearson_change": "float64",
        "meta_path": "str",
        "score": "float64",
    },
}
# The subsystem that is named for an operating condition.
CONDITIONS = "conditions"
DRIVERS: Columns = {
    "parameter": "str",
    "subsystem": "str",
    "share": "float64",
    "value": "float64",
    "healthy_low": "float64",
    "healthy_high": "float64",
    # As in BANDS.
    "status": "str",
}
BANDS: Columns = {
    "moment": "int64",
    "parameter": "str",
    "value": "float64",
    "low": "float64",
    "expected": "float64",
    "high": "float64",
    "status": "str",
}
WITHIN, ABOVE, BELOW = "within", "above", "below"
BLANK, STUCK, QUIET = "blank", "stuck", "too quiet"
UNSEEN, UNJUDGED = "unseen condition", "no healthy range"
# `strain` is 1 at the limit, `share` is of the run's moments, and `residual` is how far the
# parameter lay from what those that it `follows` predict.
BROKEN_RELATIONS: Columns = {"parameter": "str", "subsystem": "str", "follows": "object", **_BREAK}
CHANGED_VERDICTS: Columns = {"run": "str", "was": "str", "by_model": "str", "now": "str"}
MODEL_SCORES: Columns = {
    "macro_f1": "float64",
    "held_out": "str",
    "classes": "object",
    "runs": "int64",
    "trained_on": "object",
}
_OUTLOOK: Columns = {
    # The farthest parameter's offset, where 1 is the edge of its healthy band.
    "distance": "float64",
    "outlook": "str",
    "warning": "bool",
    "moving": "object",
    # Until the healthy band is left. `runs_left_most` is blank where no end is in sight.
    "runs_left": "Int64",
    "runs_left_least": "Int64",
    "runs_left_most": "Int64",
    # Runs until it fails, with the least and the most (90%), once failed units were learned from.
    "life_left": "float64",
    "life_left_least": "float64",
    "life_left_most": "float64",
    # Why it has no such figure where other units do, as a `NoLife`.
    "no_life": "str",
}
# A row for each run, from what was known when it was the unit's latest.
TREND: Columns = {"unit": "str", "run": "str", "date": _TIME, "verdict": "str", **_OUTLOOK}
# Run by run, the offset of each parameter that is moving, and the edge of its healthy range.
COURSES: Columns = {
    "unit": "str",
    "run": "str",
    "parameter": "str",
    "offset": "float64",
    "limit": "float64",
}
MOVING: Columns = {
    "unit": "str",
    "parameter": "str",
    "subsystem": "str",
    "per_run": "float64",
    "offset": "float64",
    "limit": "float64",
    "runs_left": "Int64",
    "runs_left_least": "Int64",
    "runs_left_most": "Int64",
}
UNITS: Columns = {
    "rig": "str",
    "unit": "str",
    "runs": "int64",
    # Of its latest run.
    "run": "str",
    "date": _TIME,
    "verdict": "str",
    "name": "str",
    "healthy": "bool",
    "why_not": "object",
    "failed": "bool",
    "model": "str",
    **_OUTLOOK,
}
