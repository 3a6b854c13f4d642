import pandas as pd

from faultgraph_models.wiring.learning.evaluation import ScoredRuns, objection


def scored(*runs, findings=10):
    """Each run is the truth, what the new model's findings say, and what the current one's do."""
    rows = [
        (f"run{number}", f"serial{number}", *(f"Fault{digit}" for digit in node))
        for number, run in enumerate(runs)
        for node in zip(*run, strict=True)
    ]
    nodes = pd.DataFrame(rows, columns=["run", "family", "truth", "TN-GTN+circuit", "current"])
    return ScoredRuns("", nodes, pd.DataFrame(index=range(findings)), pd.DataFrame())


def test_a_model_whose_findings_lose_a_real_fault_is_objected_to():
    assert "finds 1 of 2" in objection(scored(("1134", "1131", "1134")), [])
    assert "mean F1" in objection(scored(("1134", "1143", "1134")), [])
    assert objection(scored(("1134", "1134", "1131")), []) is None
    assert "only 3" in objection(scored(("1134", "1134", "1131"), findings=3), [])


def test_runs_that_the_current_model_was_trained_on_count_only_where_there_are_no_others():
    seen, fresh = ("1134", "1131", "1134"), ("1134", "1134", "1134")
    assert objection(scored(seen, fresh), ["run0"]) is None
    assert "finds 3 of 4" in objection(scored(seen, fresh), ["run0", "run1"])
