"""Rigs in the graph, and the relations that their models learned between parameters."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder.rig import Layout, RigDescription, Signals, layout_of
from faultgraph_schema.rudder.tables import RELATIONS, RIGS
from faultgraph_schema.tables import checked

_CYPHER = statements_beside(__file__)


@dataclass(frozen=True)
class Rig:
    name: str
    description: RigDescription
    # None until the rig's first file has shown what the description's patterns mean.
    signals: Signals | None = None

    @property
    def key(self) -> str:
        return key("rig", self.name)

    @cached_property
    def layout(self) -> Layout:
        if self.signals is None:
            raise NotFoundError(
                f"The rig '{self.name}' has no runs yet. Add some with `faultgraph rudder add`."
            )
        return layout_of(self.description, self.signals)


def save_rig(tx: Transaction, rig: Rig) -> None:
    described = rig.description
    tx.run(
        _CYPHER["save"],
        key=rig.key,
        name=rig.name,
        signals=rig.signals and json.dumps(rig.signals),
        description=described.model_dump_json(),
        target=described.target,
        healthy=described.healthy,
        subsystems=list(described.subsystems),
    )


def settle_signals(tx: Transaction, rig: Rig) -> None:
    tx.run(_CYPHER["settle_signals"], key=rig.key, signals=json.dumps(rig.signals))


def find_rig(tx: Transaction, name: str) -> Rig | None:
    for row in tx.run(_CYPHER["find"], key=key("rig", name)):
        description = RigDescription.model_validate_json(row["description"])
        return Rig(name, description, json.loads(row["signals"] or "null"))
    return None


def require_rig(tx: Transaction, name: str) -> Rig:
    rig = find_rig(tx, name)
    if rig is None:
        stored = ", ".join(list_rigs(tx)["rig"]) or "none"
        raise NotFoundError(
            f"There is no rig '{name}'. Stored: {stored}. "
            "Describe one with `faultgraph rudder load`."
        )
    return rig


def lock_rig(tx: Transaction, name: str) -> Rig:
    """Every write to a rig starts here, so that writers take turns."""
    tx.lock(key("rig", name))
    return require_rig(tx, name)


def list_rigs(tx: Transaction) -> pd.DataFrame:
    return checked(RIGS, tx.frame(_CYPHER["list"]))


def delete_rig(tx: Transaction, rig: Rig) -> None:
    """Its runs and models are the caller's to remove first."""
    tx.run(_CYPHER["delete"], key=rig.key)


def describe_model(tx: Transaction, rig: Rig, model_key: str, readable: Mapping[str, Any]) -> None:
    tx.run(_CYPHER["describe_model"], key=rig.key, model=model_key, properties=dict(readable))


def store_relations(
    tx: Transaction, model_key: str, parameters: pd.DataFrame, relations: pd.DataFrame
) -> None:
    tx.write_rows(_CYPHER["create_parameters"], parameters, model=model_key)
    tx.write_rows(_CYPHER["relate_parameters"], relations, model=model_key)
    tx.run(_CYPHER["relate_subsystems"], model=model_key)


def read_relations(tx: Transaction, model_key: str) -> pd.DataFrame:
    return checked(RELATIONS, tx.frame(_CYPHER["relations"], model=model_key))


def delete_relations(tx: Transaction, model_key: str) -> None:
    tx.run(_CYPHER["delete_relations"], model=model_key)
