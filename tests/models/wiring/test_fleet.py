"""The fleet's statistics, on lines whose faults and readings are given outright."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_models.wiring.fleet.associations import associations
from faultgraph_models.wiring.fleet.drift import drifts
from faultgraph_models.wiring.fleet.line import Line, sample
from faultgraph_models.wiring.fleet.patterns import find_patterns
from faultgraph_models.wiring.fleet.resistances import Resistances
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring import tables as t

PLAIN = simulate_aircraft(AircraftLayout(nodes=1200, spliced=0), np.random.default_rng(3))
GAUGES = np.where(PLAIN.wires["wire"].str.endswith("0"), "26 AWG", "22 AWG")
DESIGN = replace(PLAIN, wires=PLAIN.wires.assign(gauge=GAUGES))
NODES = DESIGN.nodes.set_index("node")
WIRES = np.array(DESIGN.wires.groupby("wire")["node"].agg(sorted).tolist())
USUAL = np.random.default_rng(4).uniform(0.3, 0.9, len(WIRES))
READINGS = pd.DataFrame({"node": WIRES[:, 0], "other": WIRES[:, 1], "kind": "continuity"})
READINGS = pd.concat([READINGS, READINGS.assign(other=None, kind="insulation")], ignore_index=True)
SAMPLE = sample(READINGS.assign(ohms=1.0, qualifier="=", result="pass"), DESIGN)
CLASSES = {"wire": "Fault4", "leak": "Fault4", "crossing": "Fault3", "connector": "Fault1"}


def fault(kind, nodes, at=None, confirmed=None):
    return {
        "diagnosis": confirmed or CLASSES[kind],
        "predicted": CLASSES[kind],
        "kind": kind,
        "confirmed": bool(confirmed),
        "at": at or [("pin", node) for node in nodes],
        "nodes": list(nodes),
    }


def loose(connector):
    return fault(
        "connector", NODES.index[NODES["equipment"] == connector], [("equipment", connector)]
    )


def line(
    more=lambda n, rng: [],
    change=lambda n, rows: None,
    size=30,
    seed=0,
    tester=lambda n: None,
    tested=lambda n: WIRES,
    facts=lambda n: [],
    design=DESIGN,
):
    """Airframes 1 to `size`, with chance breaks and `more` faults, and readings to `change`."""
    rng, faults, samples = np.random.default_rng(seed), [], []
    for n in range(1, size + 1):
        broken = rng.choice(tested(n), rng.poisson(5 * rng.lognormal(0, 0.5)), replace=False)
        its = [*(fault("wire", ends) for ends in broken), *more(n, rng)]
        faults += [one | {"airframe": str(n), "key": f"{n}/{at}"} for at, one in enumerate(its)]
        ohms = USUAL * rng.normal(1, 0.03) + rng.normal(0, 0.01, len(USUAL))
        insulation = 4e9 * USUAL * rng.lognormal(0, 0.5) * rng.lognormal(0, 0.25, len(USUAL))
        samples.append(
            SAMPLE.assign(ohms=np.append(ohms, insulation))[SAMPLE["node"].isin(tested(n)[:, 0])]
        )
        change(n, samples[-1])
    names = [str(n) for n in range(1, size + 1)]
    testers = [tester(n) for n in range(1, size + 1)]
    runs = pd.DataFrame({"airframe": names, "name": names, "run": "final", "tester": testers})
    runs["facts"] = [facts(n) for n in range(1, size + 1)]
    return Line([design], runs, samples, table(f.FAULTS, faults))


def found(*columns, **how):
    rows = f.pattern_table(find_patterns(line(**how))).fillna({"until": ""})
    return rows[list(columns)].to_numpy().tolist()


def touching(chosen):
    return WIRES[np.isin(WIRES, NODES.index[chosen]).any(axis=1)]


def test_chance_faults_and_readings_show_nothing():
    for seed in range(5):
        quiet = line(seed=seed)
        fit = Resistances(quiet)
        assert (find_patterns(quiet), drifts(fit), len(fit.marginal())) == ([], [], 0)


def test_a_weak_type_of_plug_is_one_pattern():
    types = NODES["plug"].map(DESIGN.plugs.set_index("plug")["type"])
    weak = touching(types == "EN2997-3")
    rows = found("kind", "where", more=lambda n, rng: [fault("wire", rng.choice(weak))])
    assert rows == [["plug type", "EN2997-3"]]


def test_a_weak_gauge():
    thin = WIRES[9::10]
    rows = found("kind", "where", more=lambda n, r: [fault("leak", e) for e in r.choice(thin, 2)])
    assert rows == [["wire type", "26 AWG"]]


def test_a_drawing_error_says_when_it_began_and_ended():
    pins = NODES.index[NODES["plug"] == NODES["plug"].mode()[0]][:2]
    rows = found(
        "kind", "where", "observed", "since", "until",
        more=lambda n, rng: [fault("crossing", pins)] * (11 <= n <= 20),
    )  # fmt: skip
    where = f"{NODES['plug'][pins[0]]} pins {', '.join(NODES['pin'][pins])}"
    assert rows == [["pins", where, 10, "11", "20"]]


def test_one_accident_is_no_standing_cause():
    bundle = touching(NODES["plug"] == NODES["plug"].mode()[0])
    assert found("kind", more=lambda n, rng: [fault("wire", e) for e in bundle] * (n == 7)) == []


def test_a_zone_that_is_tested_more_often_has_more_faults_by_right():
    zone = touching(NODES["equipment"].isin(["ZIF000", "ZIF001"]))
    assert found("kind", tested=lambda n: zone if n % 3 else WIRES) == []


@pytest.mark.parametrize(
    ("confirmed", "testers", "kind"),
    [(None, "A", "lead"), ("Fault1", "A", "lead"), ("Fault4", "A", "pins"), (None, "AB", "pins")],
)
def test_the_same_open_on_every_airframe_is_a_lead_unless_shown_otherwise(confirmed, testers, kind):
    rows = found(
        "kind",
        more=lambda n, rng: [fault("wire", WIRES[5], confirmed=confirmed)],
        tester=lambda n: testers[n % len(testers)],
    )
    assert rows == [[kind]]


def test_faults_that_were_not_found_make_no_pattern():
    assert (
        found("kind", more=lambda n, r: [fault("wire", WIRES[5], confirmed="NoFaultFound")]) == []
    )


def test_worn_channels_of_one_connector_are_one_pattern():
    its = touching(NODES["equipment"] == "ZIF004")[[0, 20, 40]]
    rows = found("kind", "where", "observed", more=lambda n, rng: [fault("wire", e) for e in its])
    assert [row[:2] for row in rows] == [["tester connector", "ZIF004"]]
    assert rows[0][2] >= 90


def test_each_tester_has_its_own_connectors():
    def more(n, rng):
        return [loose("ZIF003" if n % 2 else f"ZIF{rng.integers(18):03}")]

    rows = found("kind", "where", more=more, tester=lambda n: "BA"[n % 2])
    assert rows == [["tester connector", "ZIF003 of A"]]


def test_a_tester_that_is_worse_all_over():
    def more(n, rng):
        return [
            loose(f"ZIF{slot:03}") for slot in rng.choice(18, rng.poisson(1 + 4 * (n % 2)), False)
        ]

    assert found("kind", "where", more=more, tester=lambda n: "BA"[n % 2]) == [["tester", "A"]]


def stated(n):
    humidity = float(30 + n * 21 % 50)
    return [
        ["Humidity", f"{humidity} %", humidity, "%"],
        ["Order", str(7000 + n), 7000.0 + n, None],
        ["Shift", ["Day", "Late", "Night", "Day", "Late", "NIGHT"][n % 6], None, None],
    ]


def anywhere(kind, count, rng):
    return [fault(kind, ends) for ends in rng.choice(WIRES, rng.poisson(count))]


def test_a_shift_with_more_crossed_pins_is_one_pattern():
    rows = found(
        "kind", "where", "cause",
        more=lambda n, rng: anywhere("crossing", 4 if n % 3 == 2 else 0.4, rng),
        facts=stated,
    )  # fmt: skip
    assert rows == [["fact", "Shift: Night", "crossed pins"]]


def test_leaks_on_humid_days():
    def more(n, rng):
        return anywhere("leak", 4 if stated(n)[0][2] >= 56 else 0.3, rng)

    (pattern,) = find_patterns(line(more, facts=stated))
    assert pattern.row["where"] == "Humidity: 56 % or more"
    # An airframe that comes later is held to the same bound.
    later = line(lambda n, rng: [fault("leak", WIRES[0])], size=2, facts=stated)
    assert later.faults["key"].iloc[later.belonging(pattern.scope)].str[0].tolist() == ["2"]


def test_facts_that_bear_on_nothing_show_nothing():
    for seed in range(5):
        rare = line(lambda n, rng: anywhere("leak", 0.15, rng), seed=seed, facts=stated)
        assert find_patterns(rare) == []


def test_three_rare_faults_on_one_fixture_may_be_chance():
    def facts(n):
        return [*stated(n), ["Fixture", f"F{n % 6}", None, None]]

    def more(n, rng):
        return [fault("leak", WIRES[9 * n])] * (n in (6, 12, 18))

    assert found("kind", more=more, facts=facts) == []


def test_drift_of_a_connector_and_of_a_channel_make_no_marginal_wire():
    def change(n, rows):
        ends = (rows[["connector", "other_connector"]] == "ZIF002").sum(axis=1)
        rows["ohms"] += 0.02 * max(0, n - 15) * ends
        rows.loc[300, "ohms"] += 0.015 * n

    fit = Resistances(line(change=change))
    connector, channel = drifts(fit)
    assert (connector.row["where"], connector.row["since"]) == ("ZIF002", "16")
    assert connector.row["observed"] == pytest.approx(0.3, abs=0.02)
    assert set(channel.scope.members) == set(WIRES[300])
    assert fit.marginal().empty


def poor_wires(n, rows):
    rows.loc[10, "ohms"] += 0.15 * (n == 4)
    rows.loc[len(WIRES) + 20, "ohms"] /= 10 if n == 9 else 1


def test_a_poor_crimp_and_low_insulation_are_marginal():
    listed = Resistances(line(change=poor_wires)).marginal()
    assert listed[["serial", "from", "test"]].to_numpy().tolist() == [
        ["4", WIRES[10, 0], "continuity"],
        ["9", WIRES[20, 0], "insulation"],
    ]
    assert listed["ohms"][0] - listed["expected"][0] == pytest.approx(0.15, abs=0.03)


def test_a_new_airframe_is_judged_by_the_usual_values_alone():
    usual = Resistances(line(seed=1)).usual_table()
    alone = line(size=1, change=lambda n, rows: poor_wires(4, rows))
    assert Resistances(alone, usual).marginal()["from"].tolist() == [WIRES[10, 0]]


def test_a_wire_that_a_revision_lengthens_is_not_marginal():
    def change(n, rows):
        if n > 26:
            rows.loc[10, ["ohms", "made"]] = 1.8, 7

    fit = Resistances(line(change=change))
    assert (drifts(fit), len(fit.marginal())) == ([], 0)


def test_a_meter_with_one_decimal_marks_nothing():
    def change(n, rows):
        rows["ohms"] = rows["ohms"].round(1)

    assert Resistances(line(change=change)).marginal().empty


def test_associations_tell_a_guilty_path_from_an_innocent_one():
    measured = associations(line(lambda n, rng: [loose(f"ZIF{n % 18:03}")]), {"NEN": 0.4})
    by_path = measured.set_index(["meta_path", "cause"])
    guilty, innocent = (by_path.loc["NEN", c] for c in ("tester connection", "damaged wire"))
    # One connector of 18 fails whole.
    assert guilty["ratio"] == pytest.approx(18, rel=0.05)
    assert innocent["ratio_low"] < 1 < innocent["ratio_high"]
    assert (guilty["score"], innocent["score"], guilty["weight"]) == (0.5, 0.5, 0.4)


def test_wires_that_keep_chafing_in_one_bundle_are_its_pattern():
    names = np.unique(DESIGN.wires["wire"])
    stretch = np.random.default_rng(0).integers(15, size=len(names))
    bundles = table(t.BUNDLES, {"wire": names, "bundle": [f"S{n}" for n in stretch]})

    def chafed(n, rng):
        return [fault("leak", rng.choice(WIRES[stretch == 3]))] * (n % 2)

    routed = replace(DESIGN, bundles=bundles)
    assert found("kind", "where", more=chafed, design=routed) == [["bundle", "S3"]]
