"""HeteroData in; probabilities, associations and findings out."""

import faultgraph_schema  # noqa: F401 (it quietens PyG's import, so it must come first)
