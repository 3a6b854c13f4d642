"""The command line in a process of its own, which a test can stop at a chosen statement."""

import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "faultgraph"]
# Lists each module that it imports, on standard error.
TRACING_IMPORTS = [sys.executable, "-X", "importtime", *COMMAND[1:]]

# Waits for a line of input right after the first statement that holds some text.
_STALLING = """
import sys
from faultgraph.cli.main import main
from faultgraph_cypher import claims
from faultgraph_cypher.transaction import Transaction

claims.LEASE_SECONDS = 1

def stalling(method):
    def call(self, statement, /, *arguments, **parameters):
        result = method(self, statement, *arguments, **parameters)
        if sys.argv[1] in statement:
            print("stalled", flush=True)
            sys.stdin.readline()
        return result
    return call

Transaction.run, Transaction.write_rows = map(stalling, (Transaction.run, Transaction.write_rows))
main(sys.argv[2:])
"""


def start(*arguments, command=COMMAND, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*command, *map(str, arguments)], text=True, **pipes, **options)


def finish(process, code=0):
    printed, remarks = process.communicate(timeout=600)
    assert process.returncode == code, remarks
    return printed, remarks


@contextmanager
def stalled_after(text, *arguments):
    """The command has written something, and its transaction is open. It is killed at the end."""
    with start(text, *arguments, command=[sys.executable, "-c", _STALLING]) as process:
        try:
            assert process.stdout.readline() == "stalled\n", process.stderr.read()
            yield process
        finally:
            process.kill()


def kill_after(text, *arguments):
    with stalled_after(text, *arguments):
        pass
