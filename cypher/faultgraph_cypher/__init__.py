"""All that speaks to Neo4j."""

import faultgraph_schema  # noqa: F401 (it quietens PyG's import, so it must come first)
