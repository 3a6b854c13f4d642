"""Small stories that once ended in a false `clear`, told through the command line."""

import datetime
import shlex
import shutil
from pathlib import Path

import pytest

from faultgraph import RunOptions
from faultgraph_schema.errors import ConflictError
from tests import bench

CASES = Path(__file__).parents[2] / "cases" / "verdict"
HEADER = "From,To,Test,Meas,Units\n"


class Story:
    """One aircraft, `A`, in a copy of a case's folder."""

    def __init__(self, wiring, cli):
        self.wiring, self._cli = wiring, cli

    def __call__(self, lines, code=0):
        """Run each line, and return all that the last one printed."""
        for line in lines.strip().splitlines():
            command, *rest = shlex.split(line)
            printed = self._cli("wiring", command, "A", *rest, code=code)
        return " ".join(f"{printed.out} {printed.err}".split())

    def verdict(self, serial="1"):
        return self.wiring.verdict("A", serial)

    def says(self, serial="1"):
        return self.verdict(serial).verdict

    def log(self, rows, when=None, serial="1", options=""):
        """Diagnose a log of these rows, by default of this moment."""
        name = f"log{len(list(Path().glob('log*.csv')))}.csv"
        when = when or f"{datetime.datetime.now():%Y-%m-%d %H:%M:%S}"
        Path(name).write_text(f"Serial: {serial}\nDate: {when}\n{rows}")
        return self(f"diagnose {name} {options}")

    def run_its_plan(self, when=None, serial="1", options=""):
        """As a sound airframe would read."""
        plan = self.wiring.plan("A", serial)
        sound = plan["test"].map({"continuity": 0.3}).fillna(2e9)
        rows = plan.drop(columns=["serial", "fault"]).assign(**{"resistance (ohm)": sound})
        return self.log(rows.to_csv(index=False), when, serial, options)


@pytest.fixture
def story(workspace, cli, tmp_path, monkeypatch):
    def begin(case, design="wires.csv", *, shorts=False):
        shutil.copytree(CASES / case, tmp_path, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)
        told = Story(workspace.wiring, cli)
        told(f"load {design}" + ("" if shorts else "\nrequire none"))
        return told

    return begin


def test_continuity_alone_is_not_released_until_shorts_are_tested_or_waived(story):
    tell = story("no-shorts-test", shorts=True)
    tell("diagnose c.csv")
    assert tell.says() == "incomplete" and "is apart from" in tell.verdict().summary
    tell("release --serial 1 --by Ida", code=2)
    assert "This changes 1 verdict" in tell("require none --by Max")
    assert tell.says() == "clear" and "waiver" in tell.verdict().rests_on
    assert tell.verdict().overrides["by"].tolist() == ["Max"]
    tell("require shorts")
    tell.run_its_plan()
    assert (tell.says(), tell.verdict().rests_on) == ("clear", "")


def test_a_sound_airframe_that_follows_the_default_plan_is_clear(story):
    tell = story("no-shorts-test", shorts=True)
    tell.run_its_plan()
    assert (tell.says(), tell.verdict().rests_on) == ("clear", "")


def test_a_limit_outlasts_a_connector_that_is_blamed_for_it(story):
    tell = story("lost-limit", "wires.csv hook.csv")
    tell("diagnose a.csv\ndiagnose b.csv")
    assert tell.says() == "open" and "doesn't meet the limit" in tell.verdict().faults["why"][0]
    tell.run_its_plan()
    assert tell.says() == "clear" and "1 re-seated tester connection" in tell.verdict().rests_on


def test_a_plug_that_is_open_twice_owes_a_word(story):
    tell = story("same-plug-twice", "wires.csv hook.csv")
    tell("diagnose i1.csv --hook-up h1.csv\ndiagnose i2.csv --hook-up h2.csv\ndiagnose i4.csv")
    assert tell.verdict("2").faults["needs"].tolist() == ["cause"]
    assert "A person's word is owed" in tell("plan --serial 2")
    tell("confirm --serial 2 --set-up --by Sam")
    assert tell.says("2") == "clear" and "1 confirmed set-up fault" in tell.verdict("2").rests_on
    tell("confirm --serial 2 --set-up", code=2)


def test_swapped_leads_owe_a_word(story):
    tell = story("swapped-labels", "wires.csv hook.csv", shorts=True)
    tell("diagnose a.csv\ndiagnose b.csv")
    assert tell.says() == "open"
    tell("confirm --serial 1 --set-up")
    assert tell.says() == "clear"


def test_insulation_that_was_read_through_a_dead_lead_is_owed_again(story):
    tell = story("dead-lead", "wires.csv hook.csv")
    tell("require insulation --volts 500\ndiagnose c1.csv\ndiagnose ir.csv\ndiagnose c2.csv")
    assert tell.says() == "incomplete" and tell.verdict().requirements_owed == 8
    tell.run_its_plan()
    assert tell.says() == "clear"


def test_a_scan_at_5_volts_is_no_insulation_test(story):
    tell = story("low-voltage")
    tell("require insulation --volts 500\ndiagnose a.csv b.csv c.csv")
    assert [tell.says(serial) for serial in "123"] == ["incomplete"] * 3


def test_a_bare_pass_is_the_testers_word(story):
    tell = story("bare-pass")
    tell.log("From,To,Result\nP1-1,P2-1,PASS\nP1-2,P2-2,PASS\n")
    assert "the tester's word for 2 readings" in tell.verdict().rests_on


def test_a_fault_that_stood_when_its_wire_was_deferred_is_still_owed(story):
    tell = story("defer")
    tell("diagnose c.csv\ndefer --serial 2 --wire w2 --reference D1")
    assert tell.verdict("2").owes_only_deferred_work
    tell("diagnose d.csv")
    assert tell.says("2") == "open"
    tell("confirm F1 --serial 2 --cause 'not fitted'")
    # That pass is dated before the deferral.
    assert tell.says("2") == "incomplete"
    tell.run_its_plan(serial="2")
    assert tell.says("2") == "clear"

    tell("defer --serial 3 --wire W2 --reference D1")
    tell.log(HEADER + "P1-2,P2-2,continuity,30,ohm\n", serial="3")
    assert tell.says("3") == "open"


def test_an_older_revision_neither_clears_nor_is_released_in_silence(story):
    tell = story("revision", "r1.csv")
    tell("diagnose a.csv\nload r2.csv\ndiagnose b.csv\ndiagnose b2.csv")
    tell("confirm F1 --serial 8 --repair 'New contact' --repaired-on '2026-03-05 10:00'")
    assert tell.says("8") == "open"
    assert "--revision 1" in tell("release --serial 7 --by Ida", code=2)
    tell("release --serial 7 --by Ida --revision 1")
    assert "older revision" in tell.verdict("7").rests_on


def test_a_wire_that_a_revision_deletes_is_shown_to_be_gone(story):
    tell = story("deleted-wire", "r1.csv", shorts=True)
    tell("diagnose a.csv\nload r2.csv\ndiagnose b.csv")
    assert tell.verdict().owed["requirement"].tolist() == ["removal"]
    tell.run_its_plan()
    assert tell.says() == "clear"


def test_a_concession_ends_with_its_wire_and_takes_only_what_was_shown(story):
    tell = story("concession", "r1.csv")
    paper = "--reference C-1 --reason Lamp"
    tell(f"diagnose a1.csv a2.csv b2.csv\nconcede F1 --serial 1 {paper}")
    tell(f"concede F1 --serial 2 {paper}")
    assert (tell.says("1"), tell.says("2")) == ("clear", "open")
    tell(f"concede F1 --serial 2 {paper} --up-to 2.5", code=2)
    tell(f"concede F1 --serial 2 {paper} --up-to 3")
    tell.log(HEADER + "P1-1,P2-1,continuity,2.9,ohm\n", serial="2")
    tell("load r2.csv\ndiagnose b1.csv")
    assert (tell.says("1"), tell.says("2")) == ("open", "clear")
    tell("move b2 --to 4 --serial 2")
    assert tell.verdict("4").concessions["reference"].tolist() == ["C-1"] * 2


def test_a_repaired_relay_owes_its_contacts_too(story):
    tell = story("relay", "wires.csv parts.csv")
    tell("require insulation --volts 500\ndiagnose a.csv")
    tell("confirm F1 --serial 1 --repair 'K1 replaced' --repaired-on '2026-03-02 10:00'")
    assert "P1-2" in set(tell.wiring.plan("A", "1")["from"])
    tell("diagnose b.csv")
    assert tell.says() == "incomplete"


def test_a_breaker_owes_a_reading_with_it_pulled_or_an_inspection(story):
    tell = story("breakers", "wires.csv parts.csv", shorts=True)
    assert tell.wiring.plan("A")["operated"].dropna().tolist() == ["CB1", "CB2"]
    tell("diagnose a.csv")
    assert tell.verdict().owed["item"].tolist() == ["CB1", "CB2"]
    tell("inspect CB1 --serial 1")
    assert tell.verdict().owed["item"].tolist() == ["CB2"]
    tell("diagnose pulled.csv")
    assert tell.says() == "clear"
    tell("diagnose pulled-bad.csv")
    assert tell.says() == "open"


def test_require_adds_and_each_change_is_an_event(story):
    tell = story("require")
    tell("require insulation --volts 500\ndiagnose a.csv\nrequire hipot --volts 1500")
    assert tell.says() == "incomplete" and tell.wiring.required("A") == ["hipot", "insulation"]
    assert "incomplete clear" in tell("require --drop insulation --dry-run")
    assert tell.says() == "incomplete"
    tell("require --drop insulation --by Max")
    assert tell.says() == "clear" and "1 lowered requirement" in tell.verdict().rests_on
    history = tell.wiring.history(tell.wiring.airframe("A", "1"))
    assert history.query("type == 'requirement'")["by"].tolist()[3:] == ["Max"]


def test_all_reaches_no_further_than_its_test(story):
    tell = story("zones", shorts=True)
    tell("diagnose nose.csv tail.csv\ndiagnose nose2.csv --hook-up nh.csv")
    tell("diagnose tail2.csv --hook-up th.csv")
    assert (tell.says("1"), tell.says("2")) == ("clear", "clear")
    tell("require isolation")
    assert (tell.says("1"), tell.says("2")) == ("incomplete", "incomplete")
    assert "on together: P1, P2, P3, P4" in tell("plan --serial 2")
    tell.run_its_plan()
    assert tell.says("1") == "clear"


def test_a_refused_log_ends_a_release_for_good_and_its_report_is_kept(story):
    tell = story("refused-log")
    tell("diagnose result.csv\nrelease --serial 1 --by Ida --report signed.html")
    tell("require hipot\nverdict --serial 1 --report again.html")
    assert Path("again.html").read_bytes() == Path("signed.html").read_bytes()
    assert "has lapsed" in tell("diagnose day2.csv", code=2)
    assert tell.says() == "incomplete" and tell.verdict().lapsed["by"] == "Ida"
    tell(f"withdraw {tell.verdict().unread['event'][0]} --reason Stray\nrequire none")
    assert tell.says() == "clear" and not tell.verdict().released

    tell("remove --run result")
    assert "It has lapsed" in tell("history --serial 1")
    tell("release-report --serial 1 --out kept.html")
    kept = Path("kept.html").read_text(encoding="utf-8")
    assert "no longer stands" in kept and "Evidence: continuity" in kept


def test_one_log_is_of_one_airframe(story):
    tell = story("one-log-two-serials")
    tell("diagnose sn17.csv")
    assert "wiring move" in tell("diagnose sn17.csv --serial 0018", code=2)
    assert tell.wiring.airframes("A")["serial"].tolist() == ["0017"]


def test_a_log_with_no_header_is_known_by_its_values(wiring, tmp_path):
    measured = {pin: f"0.{300 + number}" for number, pin in enumerate(bench.NODES)}
    one, any_sound_one = (
        bench.write_run(tmp_path / f"{name}.csv", ohms=ohms)
        for name, ohms in (("one", measured), ("any", {}))
    )
    wiring.add("bench", one, RunOptions(serial="1"))
    with pytest.raises(ConflictError, match="same log as one of serial 1"):
        wiring.add("bench", one, RunOptions(serial="2"))
    for serial in "34":
        wiring.add("bench", any_sound_one, RunOptions(serial=serial))
    assert sorted(wiring.airframes("bench")["serial"]) == ["1", "3", "4"]


def test_a_serial_that_looks_like_a_stored_one_is_asked_about(story):
    tell = story("look-alike-serial")
    tell("diagnose pass.csv")
    assert "--serial" in tell("diagnose fail.csv", code=2)
    assert tell.says("0017") == "incomplete"
    tell("diagnose fail.csv --serial 17")
    assert (tell.says("0017"), tell.says("17")) == ("clear", "open")


def test_a_wrong_drawing_is_a_cause(story):
    tell = story("drawing-error", "r1.csv")
    tell("diagnose a.csv\nload r2.csv\ndiagnose b.csv")
    for number in tell.verdict().faults["number"]:
        tell(f"confirm F{number} --serial 1 --cause 'wrong drawing'")
    assert tell.says() == "clear" and "override" in tell.verdict().rests_on


def test_a_stray_row_adds_no_requirement_once_they_are_stated(story):
    tell = story("one-hipot-row")
    tell("diagnose a.csv")
    assert tell.says() == "clear"


def test_a_remark_of_a_fault_owes_a_repair(story):
    tell = story("remark", "wires.csv hook.csv")
    tell("diagnose a.csv\ndiagnose b.csv")
    assert tell.says() == "open"


def test_a_failure_at_a_spare_pin_is_answered_only_there(story):
    tell = story("spare-pin")
    wires = HEADER + "".join(f"P1-{n},P2-{n},continuity,0.3,ohm\n" for n in "123")
    tell.log(wires + "P1-4,GND,insulation,0,Mohm\n", "2026-03-02 09:00")
    tell("confirm F1 --serial 1 --cause short --repair Cleaned --repaired-on '2026-03-02 10:00'")
    tell.log(wires, "2026-03-02 11:00")
    assert tell.says() == "open"
    tell.run_its_plan()
    assert tell.says() == "clear"


def test_work_voids_all_the_nets_that_it_disturbs(story):
    tell = story("remark", "wires.csv hook.csv")
    tell.run_its_plan("2026-03-02 09:00")
    tell("work --serial 1 --on P3 W1 --what 'Backshell opened' --at '2026-03-03 09:00'")
    assert sorted(tell.wiring.plan("A", "1")["from"]) == ["P1-1", "P3-1", "P3-2"]
    tell("work --serial 1 --on P9 --what Typo", code=2)
    tell.run_its_plan("2026-03-03 10:00")
    assert tell.says() == "clear"
