import numpy as np

from faultgraph_models.gate import Performance, objection


def standing(said):
    return Performance.of(np.array(list("nnnnaaaabb")), np.array(list(said)), ["n"])


def test_a_fault_given_another_name_is_still_found():
    assert standing("nnnnaaabbn").found == 5


def test_missing_faults_or_confusing_them_is_worse():
    best = standing("nnnnaaaabb")
    assert objection(best, best) is None
    assert "finds 5 of 6 held-out real faults" in objection(standing("nnnnaaaabn"), best)
    assert "mean F1 is 0.886" in objection(standing("nnnnaaabbb"), best)
    assert "nothing shows" in objection(None, best)
    assert objection(best, standing("nnnnaaaabn")) is None
