"""A command is killed outright while its transaction is open and has written something."""

from tests.models.rudder.toy import campaign, run_table
from tests.processes import kill_after


def test_a_killed_import(rudder, save, count):
    file = save(campaign())
    kill_after("CREATE (run)-[:HAS_MOMENT]", "rudder", "add", "toy", file)
    assert count("(:RigRun|Moment|Subsystem)") == 0
    rudder.add("toy", file)
    assert count("(:Moment)") == 240


def test_a_killed_training(rudder, save, count):
    rudder.add("toy", save(campaign()))
    kill_after("[:HAS_MODEL]", "rudder", "train", "toy", "--model", "lda")
    assert count("(:Model|Window)") == count("()-[:CORRELATES]->()") == 0
    assert rudder.train("toy", "lda").name == "lda-1"


def test_a_killed_write_back(trained, save, count):
    trained.add("toy", save(run_table("new", ["ok"] * 20)))
    kill_after("[said:DIAGNOSES]", "rudder", "diagnose", "toy")
    assert count("(:RigDiagnosis)") == count("(w:Window) WHERE w.verdict IS NOT NULL") == 0
    assert count("(:RigRun {name: 'new'})-[:HAS_WINDOW]->()") == 0
    assert len(trained.diagnose("toy").new) == 13
    assert count("()-[:DIAGNOSES]->()") == 260
