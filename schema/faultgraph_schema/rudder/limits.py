"""How large a rig may be. Input past a limit is refused before any work is done."""

MAX_DESCRIPTION_BYTES = 1_000_000
MAX_SUBSYSTEMS = 20
MAX_PARAMETERS = 1_000
MAX_CLASSES = 100
# A run, and a model with the edges of its training runs, are each written as one transaction.
MAX_RUN_MOMENTS = 50_000
MAX_TRAINING_MOMENTS = 250_000
# A moment's links within its window are the bits of one 64-bit word.
MAX_WINDOW = 64
