"""Our own keys. Every stored node has one, unique under the label `Faultgraph`."""

from urllib.parse import quote


def key(*parts: str | int | None) -> str:
    """Join parts so that no name, whatever it holds, can be mistaken for two."""
    return "/".join("" if part is None else quote(str(part), safe="") for part in parts)
