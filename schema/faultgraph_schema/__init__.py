"""The words that every Faultgraph package shares."""

import warnings

# PyG says this as it is imported, and nobody who uses Faultgraph can act on it.
warnings.filterwarnings(
    "ignore", r".*torch\.jit\.script.* is (deprecated|not supported)", FutureWarning
)
