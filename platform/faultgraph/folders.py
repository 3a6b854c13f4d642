"""Where Faultgraph keeps its own files."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """What all workspaces share: Neo4j's jars, any installed Java, and outputs' checksums."""
    return Path(os.environ.get("FAULTGRAPH_CACHE") or platformdirs.user_cache_dir("faultgraph"))
