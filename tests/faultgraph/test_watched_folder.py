"""What a look at a watched folder sees, and what it costs."""

from faultgraph.watching import folder
from faultgraph.watching.folder import Folder


def test_a_look_checks_few_of_many_old_logs_yet_misses_no_change(tmp_path, monkeypatch):
    logs = [tmp_path / f"{number}.csv" for number in range(1000)]
    for log in logs:
        log.write_text("old\n")
    watched = Folder(tmp_path, lambda file: file.suffix == ".csv", settle=0)
    assert set(watched.changed()) == set(logs)
    for log in logs:
        watched.done_with(log)

    stamped, stamp = [], folder.stamp
    monkeypatch.setattr(folder, "stamp", lambda file: stamped.append(file) or stamp(file))
    assert watched.changed() == [] and len(stamped) < 150

    new = tmp_path / "new.csv"
    for text in ("first\n", "written over\n"):
        new.write_text(text)
        (tmp_path / "notes.doc").touch()
        assert watched.changed() == [new]
        watched.done_with(new)

    logs[0].write_text("written over\n")
    logs[1].unlink()
    assert [file for _ in range(21) for file in watched.changed()] == [logs[0]]
    assert list(watched.waiting) == [logs[0]]
