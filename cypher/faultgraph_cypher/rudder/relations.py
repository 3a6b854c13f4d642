"""The relations that a model learned between parameters, and those that broke in a run."""

import pandas as pd

from faultgraph_cypher.rudder.runs import Run
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.rudder.tables import BROKEN_RELATIONS, RELATIONS
from faultgraph_schema.tables import checked

_CYPHER = statements_beside(__file__)


def store_relations(
    tx: Transaction, model_key: str, parameters: pd.DataFrame, relations: pd.DataFrame
) -> None:
    tx.write_rows(_CYPHER["create_parameters"], parameters, model=model_key)
    tx.write_rows(_CYPHER["relate_parameters"], relations, model=model_key)
    tx.run(_CYPHER["relate_subsystems"], model=model_key)


def read_relations(tx: Transaction, model_key: str) -> pd.DataFrame:
    return checked(RELATIONS, tx.frame(_CYPHER["list"], model=model_key))


def read_broken(tx: Transaction, run: Run, model: str) -> pd.DataFrame:
    found = tx.frame(_CYPHER["broken"], diagnosis=f"{run.key}/{model}/diagnosis")
    return checked(BROKEN_RELATIONS, found)


def delete_relations(tx: Transaction, model_key: str) -> None:
    tx.run(_CYPHER["delete"], model=model_key)
