"""A command is killed outright while its transaction is open and has written something."""

import subprocess
import sys

from tests.models.rudder.toy import campaign

# Runs the command line, and stops for good right after the first statement that holds some text.
STALLING = """
import sys, time
from faultgraph.cli.main import main
from faultgraph_cypher import claims
from faultgraph_cypher.database import Transaction

claims.LEASE_SECONDS = 1

def stalling(method):
    def call(self, statement, /, *arguments, **parameters):
        result = method(self, statement, *arguments, **parameters)
        if sys.argv[1] in statement:
            print("stalled", flush=True)
            time.sleep(600)
        return result
    return call

Transaction.run, Transaction.write_rows = map(stalling, (Transaction.run, Transaction.write_rows))
main(["rudder", *sys.argv[2:]])
"""


def kill_after(text, *arguments):
    command = [sys.executable, "-c", STALLING, text, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "stalled\n"
        finally:
            process.kill()


def test_a_killed_import(rudder, save, count):
    file = save(campaign())
    kill_after("CREATE (run)-[:HAS_MOMENT]", "add", "toy", file)
    assert count("(:RigRun|Moment|Subsystem)") == 0
    rudder.add("toy", file)
    assert count("(:Moment)") == 240


def test_a_killed_training(rudder, save, count):
    rudder.add("toy", save(campaign()))
    kill_after("[:HAS_MODEL]", "train", "toy", "--model", "lda")
    assert count("(:Model|Window)") == count("()-[:CORRELATES]->()") == 0
    assert rudder.train("toy", "lda").name == "lda-1"


def test_a_killed_write_back(trained, count):
    kill_after("[said:DIAGNOSES]", "diagnose", "toy")
    assert count("(:RigDiagnosis)") == count("(w:Window) WHERE w.verdict IS NOT NULL") == 0
    assert len(trained.diagnose("toy").new) == 12
    assert count("()-[:DIAGNOSES]->()") == 240
