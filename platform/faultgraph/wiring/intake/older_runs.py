"""What runs of earlier stored formats lack, and can be given from what they kept."""

from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import circumstances


def complete_runs(tx: Transaction, airframe: str) -> None:
    """Their facts come from their headers alone: constant columns weren't kept."""
    from faultgraph_ingestion.wiring.logs.fact_table import fact_table

    for run, header in circumstances.runs_of_earlier_formats(tx, airframe):
        circumstances.add_circumstances(tx, run, fact_table(header))
