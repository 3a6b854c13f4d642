"""Our columns, and the headers that people use for them, the likeliest first.

Headers are compared without their case, spaces, punctuation and unit, so each is kept as its key.
"""

from faultgraph_ingestion.tables import header_key

Names = dict[str, list[str]]


def _words(text: str) -> list[str]:
    return [header_key(word) for word in text.split(",")]


def _numbered(names: str) -> list[str]:
    endings = ["", "no", "number", "id", "name", "ref", "nr"]
    return [name + ending for name in _words(names) for ending in endings]


_PLUG = _numbered("plug, connector, conn, con, ref des, designator, stecker, connecteur")
_PIN = _numbered("pin, cavity, cav, contact, terminal, term, kammer, broche")
_POINT = _words("tp, point, test point, node")
# Words for what a plug belongs to, which name the plug itself only where nothing better does.
_DEVICE = [*_numbered("device, component"), *_words("item, equipment, lru, device tag")]
_LOCATION = _words("location, loc, mounting location")


def _end(ours: str, sides: str, letter: str, digit: str) -> Names:
    words = [*_words(sides), f"end{letter}", f"end{digit}", f"side{letter}", f"side{digit}"]

    def sided(parts: list[str]) -> list[str]:
        pairs = [(side, part) for part in parts for side in [*words, letter, digit]]
        return [name for side, part in pairs for name in (f"{side}{part}", f"{part}{side}")]

    return {
        ours: [*words, *sided([*_POINT, "connectorpin"]), *sided(["ref"])],
        f"{ours}_location": sided(_LOCATION),
        f"{ours}_device": sided(_DEVICE),
        f"{ours}_plug": sided(_PLUG),
        f"{ours}_pin": sided(_PIN),
    }


_PLACES: Names = {
    "node": _words("node, test node, node id, node name, test point, tp, point"),
    "plug": [
        *_PLUG,
        *(
            f"{of}{word}"
            for of in ("dut", "uut", "harness", "aircraft")
            for word in ("plug", "connector")
        ),
    ],
    "pin": [*_PIN, "dutpin", "uutpin", "harnesspin", "plugpin", "connectorpin"],
    **_end("from", "from, source, src, origin, start, von, de, left", "a", "1"),
    **_end("to", "to, destination, dest, dst, target, end, ende, nach, vers, right", "b", "2"),
}
_NODE_LIMITS: Names = {
    "max_resistance": _words(
        "max resistance, resistance max, resistance limit, continuity limit, r max, max r"
    ),
    "min_insulation": _words("min insulation, insulation min, insulation limit, ir min, min ir"),
}

TOPOLOGY_COLUMNS: Names = {
    **_PLACES,
    **_NODE_LIMITS,
    "wire": [*_numbered("wire"), "wirelabel", "wireident", *_numbered("circuit, leitung, cable")],
    "device": [*_numbered("device, component"), *_words("ref, reference, device tag, lru")],
    "net": [*_numbered("net, signal"), *_words("netz, netzname, potential, net label")],
    "equipment": _words(
        "equipment, tester connector, zif connector, zif, test connector, tester zif, "
        "tester plug, tester conn, tester port, tester, test equipment, adapter, fixture"
    ),
    "gauge": _words(
        "gauge, awg, wire gauge, wire awg, gauge awg, awg size, gage, wire size, csa, "
        "cross section, csa mm2, cross section mm2, mm2, mm², size, section, querschnitt"
    ),
    "length": _words("length, wire length, cut length, length ft, länge, longueur"),
    "material": _words("conductor material, material, wire material"),
    "effectivity": _words(
        "effectivity, effectivities, eff, effective, applicability, msn effectivity, "
        "serial effectivity, aircraft effectivity, msn range, serial range, serials"
    ),
    "bundle": [*_numbered("bundle, segment"), *_words("bundles, segments, routing, bundle path")],
    "reachable": _words("reachable, accessible, testable"),
    "lead": _words("lead resistance, lead ohms, lead res, lead r, lead offset"),
    "parent": _words("parent, parent equipment"),
    "type": _words("type, plug type, connector type, equipment type, part number, part no, pn"),
    "branch": ["branch"],
    "manufacturer": _words("manufacturer, maker"),
    "x": _words("x, pos x, x pos, position x, x position"),
    "y": _words("y, pos y, y pos, position y, y position"),
    "z": _words("z, pos z, z pos, position z, z position"),
}

RUN_COLUMNS: Names = {
    **_PLACES,
    **_NODE_LIMITS,
    "resistance": _words(
        "resistance, continuity, continuity resistance, measured resistance, res, r, cont, "
        "widerstand, résistance"
    ),
    "insulation": _words(
        "insulation, insulation resistance, insulation res, ir, ins, insul, riso, "
        "megger, isolationswiderstand"
    ),
    "value": _words(
        "value, meas, measured, measurement, measured value, meas value, reading, actual, "
        "actual value, messwert"
    ),
    "unit": _words("unit, units, uom, meas unit, meas units, einheit"),
    "resistance_unit": _words("resistance unit, resistance units, continuity unit, r unit"),
    "insulation_unit": _words("insulation unit, insulation units, ir unit"),
    "min": _words(
        "min, minimum, min limit, limit min, low limit, lower limit, lo limit, limit low, "
        "low, lower, lo, lsl, ll"
    ),
    "max": _words(
        "max, maximum, max limit, limit max, high limit, upper limit, hi limit, limit high, "
        "high, upper, hi, usl, ul"
    ),
    "min_volts": _words("min volts, min v, min voltage, v min"),
    "max_volts": _words("max volts, max v, max voltage, v max"),
    "volts": _words(
        "test voltage, test volts, test v, v test, applied voltage, voltage, volts, prüfspannung"
    ),
    "limit": _words("limit, limits, spec, threshold, expected, grenzwert"),
    "status": _words(
        "status, pass fail, p/f, verdict, outcome, test status, judgement, ergebnis, "
        "pass, passed, ok, fail, failed"
    ),
    "result": _words("result, test result"),
    "test": _words("test type, kind, measurement type, test, type, mode, function, test name"),
    "retest": _words("retest, retest result, retest status, retry, second try"),
    "found": _words(
        "found at, found on, found pin, arrives at, actual pin, actual to, actual destination, "
        "wired to, miswired to, miswire to, shorted to, short to, found"
    ),
    "label": _words("label, confirmed, confirmed label"),
    "step": [*_numbered("step"), *_words("test step, test step name, prüfschritt")],
    "operated": _words("operated, operated parts, pulled, energised, energized, actuated"),
    "serial": _words("serial, serial number, dut sn, uut sn, msn"),
}

ALL_COLUMNS = list(RUN_COLUMNS | TOPOLOGY_COLUMNS)
