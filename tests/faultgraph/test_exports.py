from pathlib import Path

import pandas as pd
import pytest

from faultgraph.exports import csv_text, refuse_overwriting, replacing, whole_file, write_csv
from faultgraph_ingestion.tables import read_table
from faultgraph_schema.errors import ConflictError

TESTS = Path(__file__).parent.parent
RETESTS = pd.DataFrame({"from": ["P1-1"], "to": ["P2-1"]})


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FAULTGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))


def test_an_output_replaces_an_earlier_one_until_someone_has_filled_it_in(tmp_path):
    file = tmp_path / "retest.csv"
    file.touch()
    write_csv(RETESTS.assign(to="P3-1"), file)
    write_csv(RETESTS, file)
    assert file.read_text("utf-8") == "\ufefffrom,to\nP1-1,P2-1\n"
    file.write_text("from,to,ohms\nP1-1,P2-1,0.4\n")
    with pytest.raises(ConflictError, match=r"retest\.csv would be overwritten"):
        write_csv(RETESTS, file)
    assert "0.4" in file.read_text()


@pytest.mark.parametrize(
    "content",
    [
        b"from,to\nJ1-1,J2-1\n",
        b"run,node,plug,pin,equipment,finding,reason,serial,ohms\n",
        (TESTS / "stores" / "format-1.backup").read_bytes(),
    ],
    ids=["wire list", "filled-in list", "backup"],
)
def test_no_input_or_backup_is_replaced_even_through_a_link(tmp_path, content):
    write_csv(RETESTS, tmp_path / "same-header.csv")
    file, link = tmp_path / "theirs", tmp_path / "link"
    file.write_bytes(content)
    link.hardlink_to(file)
    for path in (file, link):
        with pytest.raises(ConflictError), replacing(path):
            pass
    assert file.read_bytes() == content


def test_a_carriage_return_starts_no_new_row():
    text = csv_text(pd.DataFrame({"note": ["-2+3\r=4", "a\r\nb"]}))
    assert text == 'note\n"\'-2+3\r=4"\n"a\r\nb"\n'


def test_a_guarded_text_is_read_back_as_it_was(tmp_path):
    write_csv(pd.DataFrame({"from": ["-X1-2"], "to": ["'a"]}), tmp_path / "plan.csv")
    assert "'-X1-2" in (tmp_path / "plan.csv").read_text()
    assert read_table(tmp_path / "plan.csv").cells.to_numpy().tolist() == [["-X1-2", "'a"]]


def test_a_name_given_twice_or_a_folder_is_refused(tmp_path):
    file = tmp_path / "new.csv"
    refuse_overwriting([file, None], [tmp_path])
    for outputs, inputs in [([file, file], []), ([file], [file]), ([tmp_path], [])]:
        with pytest.raises(ConflictError):
            refuse_overwriting(outputs, inputs)


def test_two_writers_of_one_name_leave_one_whole_file(tmp_path):
    file = tmp_path / "monday.backup"
    with pytest.raises(KeyboardInterrupt), whole_file(file) as slow:
        slow.write(b"half")
        with whole_file(file) as quick:
            quick.write(b"whole")
        slow.write(b" of another")
        slow.flush()
        raise KeyboardInterrupt
    assert [(one.name, one.read_bytes()) for one in tmp_path.iterdir()] == [(file.name, b"whole")]
