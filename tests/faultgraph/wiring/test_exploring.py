from tests import bench


def test_a_finding_s_pins_are_its_connector_s_channels_or_its_plugs(wiring, diagnosed):
    run = diagnosed(**bench.FOUR_FAULTS)
    assert wiring.finding_pins(run, 1)["node"].tolist() == bench.LOOSE
    crossed = wiring.finding_pins(run, 3)
    assert crossed["diagnosis"].tolist() == ["Success", "Fault3", "Fault3", "Success"]
    damaged = wiring.finding_pins(run, 4).set_index("node").loc["P22-4"]
    assert (damaged.diagnosis, damaged.continuity) == ("Fault4", "open")
    plugs = wiring.finding_plugs(run, 4)
    assert plugs.loc[plugs["involved"], "plug"].tolist() == ["P22", bench.FAR_END["P22-4"][:3]]


def test_a_neighbourhood_is_capped_with_failed_nodes_first(wiring, diagnosed):
    run = diagnosed(**bench.FOUR_FAULTS)
    around = wiring.neighbourhood(run, "node", "P20-1", "NEN", most=3)
    assert around.total == 15
    assert around.parts[["name", "score"]].to_numpy().tolist()[:2] == [["P17-2", 1], ["P17-3", 1]]
    direct = wiring.neighbourhood(run, "plug", "P09").parts
    assert direct["name"].tolist() == [*bench.pins("P09"), "Z03", "P10"]
    assert wiring.search(run, "box").to_numpy().tolist()[0] == ["equipment", "BOX1", "BOX1"]
    later = wiring.neighbourhood(run, "node", "P20-1", "NEN", most=3, skip=14)
    assert (later.parts["label"].tolist(), later.failed) == (["P20 pin 4"], 2)


def test_a_pin_is_found_however_it_is_written(wiring, diagnosed):
    run = diagnosed(**bench.FOUR_FAULTS)
    for text in ("P03-2", "p03 2", " P03 pin 2"):
        assert wiring.search(run, text)["name"].tolist() == ["P03-2"]
        assert wiring.findings_at(run, text) == {1}
    assert wiring.findings_at(run, "P13") == set()
