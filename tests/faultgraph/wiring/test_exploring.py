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


def test_a_wide_finding_is_shown_by_the_share_that_it_fails_of_each_level(wiring, diagnosed):
    run = diagnosed(**bench.FOUR_FAULTS)
    first = wiring.finding_group(run, 1).groupby("level", sort=False).first()
    assert first["name"].tolist() == ["BOX1", "Z01", "P01"]
    assert first["share"].tolist() == [0.25, 1, 1]


def test_associated_nodes_name_the_finding_that_they_share(workspace, diagnosed):
    diagnosed(**bench.FOUR_FAULTS)
    links = workspace.query(
        "MATCH (a)-[link:ASSOCIATED_WITH]->(b) RETURN link.finding AS stored, "
        "[(a)<-[:EXPLAINS]-(f)-[:EXPLAINS]->(b) | f.rank][0] AS shared"
    ).fillna(0)
    assert links["stored"].tolist() == links["shared"].tolist()
    assert set(links["stored"]) >= {1, 2, 3, 4}


def test_a_humid_day_is_stored_as_one_finding_of_the_whole_test(wiring, diagnosed):
    run = diagnosed(leaking=bench.NODES, opened=bench.BROKEN)
    findings = wiring.findings(run)
    assert findings[["where", "diagnosis"]].to_numpy().tolist()[0] == ["the whole test", "Fault1"]
    assert len(findings) == 2 and wiring.finding_pins(run, 1).empty
