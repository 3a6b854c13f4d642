"""A small rig whose right answers are known: each fault shifts one parameter."""

import numpy as np
import pandas as pd

from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.rig import Layout

SUBSYSTEMS = {
    "PTSS": ["torque", "lag"],
    "ER": ["rise", "error", "current"],
    "CS": ["travel", "dead"],
}
LAYOUT = Layout(SUBSYSTEMS, "ER", ["load"], "ok")
SHIFTED = {"slow": "rise", "jam": "travel", "surge": "torque"}
DESCRIPTION = """
label = "state"
healthy = "ok"
run = "run"
conditions = ["load"]
target = "ER"

[subsystems]
PTSS = ["torque", "lag"]
ER = ["rise", "error", "current"]
CS = ["travel", "dead"]
"""


def run_table(name, labels, seed=0, load=10.0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(50, 1, (len(labels), 7)), columns=LAYOUT.parameters)
    table["current"] += load / 2
    for label, parameter in SHIFTED.items():
        table[parameter] += 12.0 * (np.array(labels) == label)
    return table.round(3).assign(run=name, load=load, state=labels)


def campaign(states=("ok", "slow", "jam"), repeats=4, length=20, seed=0):
    runs = [
        run_table(f"{state}-{n}", [state] * length, [seed, n, s], load=10.0 * (1 + n % 2))
        for n in range(repeats)
        for s, state in enumerate(states)
    ]
    return pd.concat(runs, ignore_index=True)


def write_rig(folder):
    """The description and a campaign, as two files."""
    description, recording = folder / "rig.toml", folder / "rig.csv"
    description.write_text(DESCRIPTION)
    campaign().to_csv(recording, index=False)
    return description, recording


def moments_from(*tables):
    table = pd.concat(tables, ignore_index=True)
    return Moments(
        LAYOUT,
        table[LAYOUT.parameters].to_numpy(float),
        table[["load"]].to_numpy(object),
        table["state"].to_numpy(object),
        (table["run"] != table["run"].shift()).to_numpy(),
        table["run"].to_numpy(object),
        table["unit"].to_numpy(object) if "unit" in table else None,
    )
