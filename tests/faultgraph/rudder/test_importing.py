import pandas as pd
import pytest

from faultgraph_schema.errors import ConflictError, InputError, NotFoundError
from tests.models.rudder.toy import campaign, run_table

RUN = run_table("r", ["ok"] * 6)


def test_adding_again_changes_nothing(rudder, save, count):
    file = save(campaign())
    assert set(rudder.add("toy", file)["status"]) == {"stored"}
    assert set(rudder.add("toy", file)["status"]) == {"already stored"}
    assert count("(:Moment)") == 240
    assert rudder.runs("toy")["run"].tolist() == campaign()["run"].unique().tolist()


def test_one_bad_file_does_not_stop_the_rest(rudder, save, cli):
    bad = save(RUN.astype({"lag": str}).assign(lag="broken"), "bad.csv")
    with pytest.raises(InputError, match=r"bad.csv, row 2, column 'lag'"):
        rudder.add("toy", [bad, save(campaign())])
    assert len(rudder.runs("toy")) == 12
    printed = cli("rudder", "add", "toy", bad, save(RUN, "good.csv"), code=2)
    assert "bad.csv" in printed.err and "good.csv" in printed.out


def test_a_dataframe_takes_its_label_unit_and_date_from_options(rudder):
    rudder.add("toy", RUN.drop(columns="state"), label="jam", unit="0017", date="2026-03-04")
    [run] = rudder.runs("toy").itertuples()
    assert (run.labels, run.unit, f"{run.date:%F}") == (["jam"], "0017", "2026-03-04")
    assert rudder.add("toy", RUN.assign(state="jam"))["status"].tolist() == ["already stored"]
    with pytest.raises(InputError, match="'ok' contradicts 'jam'"):
        rudder.add("toy", RUN, label="jam", name="other")


def test_other_measurements_under_a_stored_name_need_a_decision(rudder, save):
    rudder.add("toy", save(RUN))
    other = save(run_table("r", ["ok"] * 4, seed=1))
    with pytest.raises(ConflictError, match="--name"):
        rudder.add("toy", other)
    rudder.add("toy", other, name="r2")
    rudder.confirm("toy", "r", "jam")
    with pytest.raises(ConflictError, match="has confirmations"):
        rudder.add("toy", other, replace=True)
    assert rudder.withdraw("toy", "r") == 1
    assert rudder.add("toy", other, replace=True)["status"].tolist() == ["replaced"]
    assert rudder.runs("toy")["moments"].tolist() == [4, 4]


def test_labels_can_arrive_later_and_are_not_lost_or_overwritten(rudder, save):
    bare = save(RUN.drop(columns="state"), "bare.csv")
    rudder.add("toy", bare)
    assert rudder.add("toy", save(RUN))["status"].tolist() == ["labels stored"]
    rudder.add("toy", bare)
    with pytest.raises(ConflictError, match="other labels"):
        rudder.add("toy", save(RUN.assign(state="jam")))
    assert rudder.runs("toy")["labels"].tolist() == [["ok"]]


def test_a_preview_stores_nothing(rudder, save, count):
    preview = rudder.preview("toy", save(RUN.assign(operator="Kim")))
    roles = preview.columns.set_index("column")["role"]
    assert roles[["rise", "load", "operator"]].tolist() == [
        "parameter of ER",
        "condition",
        "stored only",
    ]
    assert count("(:RigRun)") == 0


def test_an_unknown_rig_is_named_beside_those_stored(rudder, save):
    with pytest.raises(NotFoundError, match=r"no rig 'tyo'. Stored: toy"):
        rudder.add("tyo", save(RUN))


def test_users_names_stay_text(workspace, tmp_path, save, count):
    odd, rudder = "a`b) DETACH DELETE n //", workspace.rudder
    (tmp_path / "odd.toml").write_text(
        f'label = "state"\nhealthy = "ok"\ntarget = "{odd}"\n'
        f'[subsystems]\n"{odd}" = ["key", "key_"]\n"Öl pump" = ["moment"]\n'
    )
    table = pd.DataFrame({"key": [1.5], "key_": [2.5], "moment": [3.5], "label": ["x"]})
    rudder.load(odd, tmp_path / "odd.toml")
    rudder.add(odd, save(table), name=odd)
    assert rudder.signals(odd, odd).loc[1].to_dict() == {"key": 1.5, "key_": 2.5, "moment": 3.5}
    assert count("(:`Öl pump` {moment: 1, moment_: 3.5})") == 1
    assert count("(m:Moment {label_: 'x'}) WHERE m.label IS NULL") == 1
