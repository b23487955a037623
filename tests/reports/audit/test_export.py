import errno
import hashlib
import re
import subprocess
import sys
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import anchored
from anchored import __version__, load_parameters, read_panel
from anchored.base.errors import WorkbookError
from anchored.publish import publish, publish_anchored, publish_with
from anchored.reports.audit.export import write_audit
from anchored.reports.audit.verify import verify_audit
from anchored.rule.fields import ALWAYS, DEFAULT_FIELDS, is_level
from tests.reports.audit.audits import (
    AWKWARD_TEXTS,
    DAY,
    HEADERS,
    SMALL,
    edited,
    export,
    export_dense,
    labelled,
    put,
    set_file,
    table,
    write_panel,
)
from tests.xlsx import conformance
from workbooks import build_audit


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return export(tmp_path_factory.mktemp("small"))


def all_text(path):
    return "\n".join(part.decode() for part in conformance.parts(path).values())


def test_about_tells_what_the_file_is(small):
    path, _, digest = small
    about = labelled(path, "About")
    assert openpyxl.load_workbook(path).sheetnames[0] == "About"
    assert about["Verdict"] == "PASS: all 11 checks hold"
    assert about["As of"] == datetime(2025, 4, 15)
    assert (
        about["Rows"] == "3 published and 1 refused (see Checks). Left out as already reported: 1."
    )
    assert __version__ in about["Made by"]
    assert about["Content digest"] == digest
    assert about["File 1"] == "panel.csv"
    assert hashlib.sha256(path.with_name("panel.csv").read_bytes()).hexdigest() in all_text(path)
    assert path.parent.name not in all_text(path)


def test_each_read_has_its_value_date_and_source_row(small):
    inputs = table(small[0], "Inputs")
    assert inputs["subject"] == ["BEAT", "LOSS", "MISS", "OLD"]
    assert inputs["model"] == [2.42, -0.72, 4.8, 1.3]
    assert inputs["model_row"] == [2, 5, 8, 10]
    assert inputs["consensus_row"] == [3, 6, 9, 11]
    assert inputs["prior_consensus_row"] == [4, 7, None, None]
    assert inputs["prior_consensus_date"] == [datetime(2025, 3, 1)] * 2 + [None] * 2


def test_the_saved_workings_are_right_by_hand(small):
    workings = table(small[0], "Workings")
    assert workings["model_age"] == [5, 5, 5, 46]
    assert workings["prior_consensus_age"] == [15, 15, None, None]
    assert workings["eligibility_reason"] == ["eligible"] * 3 + ["stale_model"]
    assert workings["expected_surprise"] == pytest.approx([0.055, 0.065, -0.03, None])
    assert workings["anchored_level"] == pytest.approx([2.321, -0.748, 5.82, None])


def test_the_chart_runs_from_the_largest_beat_to_the_largest_miss(tmp_path):
    rows = [
        (f"S{step + 20:02}", "eps", "", source, "2025-04-10", value)
        for step in range(-20, 6)
        for source, value in (("model", 100.5 + step), ("consensus", 100))
    ]
    path, *_ = export(tmp_path, rows)
    sheet = openpyxl.load_workbook(path, data_only=True)["Largest"]
    labels = [f"S{number:02} eps" for number in (*range(25, 15, -1), *range(9, -1, -1))]
    assert [cell.value for (cell,) in sheet["B30:B49"]] == labels
    beat, gap, _ = sheet._charts[0].series
    assert [point.v for point in gap.cat.strRef.strCache.pt] == labels
    assert float(beat.val.numRef.numCache.pt[0].v) == 0.02
    assert float(gap.val.numRef.numCache.pt[-1].v) == pytest.approx(0.25 * -0.195)


def test_the_publication_is_the_batch_to_the_last_digit(tmp_path):
    path, publication, _ = export_dense(tmp_path, seed=1, keys=80)
    batch = publish_anchored(publication.panel, publication.as_of, publication.sets)
    written = table(path, "Publication")
    assert list(written) == [*ALWAYS, *DEFAULT_FIELDS, "line"]
    for name in batch.select_dtypes("float"):
        assert written[name] == [None if pd.isna(each) else each for each in batch[name]]
    assert written["eligibility_reason"] == batch["eligibility_reason"].tolist()
    conformance.check(path)


def test_text_stays_text(tmp_path):
    rows = [(text, "eps", "", *row[3:]) for text in AWKWARD_TEXTS for row in SMALL[:2]]
    path, *_ = export(tmp_path, rows)
    book = openpyxl.load_workbook(path)
    for column in (book["Publication"]["A"], book["Inputs"]["B"]):
        assert {cell.data_type for cell in column} == {"s"}
        found = {openpyxl.utils.escape.unescape(cell.value) for cell in column[1:]}
        assert found == set(AWKWARD_TEXTS)


def test_it_needs_nothing_installed_and_every_formula_has_a_result(small):
    conformance.check(small[0])
    assert not re.search("vba|external|_xlfn|_xll", all_text(small[0]), re.IGNORECASE)
    formulas = re.findall(r"(<f[^>]*/>|</f>)(<v)?", all_text(small[0]))
    assert sum(bool(result) for _, result in formulas) > 100
    sheets = "".join(p.decode() for n, p in conformance.parts(small[0]).items() if "sheets/" in n)
    assert not re.search(r"(<f [^>]*/>|</f>)(?!<v)", sheets)


def test_no_shared_formula_names_a_sheet(small):
    """LibreOffice reads such a formula, but Excel fills it down wrongly or refuses the file."""
    shared = re.findall(r'<f t="shared" ref[^>]*>([^<]*)', all_text(small[0]))
    assert len(shared) > 30
    assert [formula for formula in shared if "!" in formula] == []


def test_the_sets_come_with_their_limits_and_provenance(tmp_path):
    path, *_ = export(tmp_path, params=["eps-v1", "revenue-v1"])
    book = openpyxl.load_workbook(path)
    rows = {row[0]: row[2:] for row in book["Coefficients"].iter_rows(values_only=True)}
    assert rows["sha256"] == tuple(load_parameters(v).sha256 for v in ("eps-v1", "revenue-v1"))
    assert rows["max_gap"] == (0.5, 0.1)
    assert rows["events"] == ("32848", "1282")
    assert book.defined_names["gap_weight"].attr_text == "Coefficients!$C$9:$D$9"
    assert rows["gap_weight"] == (0.0976, 0.1364)


def scaled(rows, factor):
    return [(*row[:5], row[5] * factor) for row in rows]


@pytest.mark.parametrize(
    "fields", ["expected_surprise", [name for name in DEFAULT_FIELDS if not is_level(name)]]
)
def test_a_file_without_levels_is_the_same_whatever_the_levels_are(tmp_path, fields):
    """A power of two leaves every ratio as it was, so any trace of a level would show."""
    rows = [*SMALL, *(("WIDE", *row[1:]) for row in (SMALL[0], SMALL[9]))]
    found = []
    for factor in (1, 2**13):
        frame = pd.DataFrame(scaled(rows, factor), columns=HEADERS)
        publication = publish(read_panel(frame), DAY, set_file(tmp_path), sorted_fields(fields))
        write_audit(publication, tmp_path / "audit.xlsx")
        found.append(conformance.parts(tmp_path / "audit.xlsx") | {"docProps/core.xml": b""})
    assert found[0] == found[1]
    assert (
        "checks that need levels are left out"
        in labelled(tmp_path / "audit.xlsx", "About")["Levels"]
    )


def sorted_fields(fields):
    return fields if isinstance(fields, str) else sorted(fields)


def test_a_surprise_only_file_shows_no_ratio_that_its_checks_do_not_need(tmp_path):
    path, *_ = export(tmp_path, fields="expected_surprise")
    assert table(path, "Inputs")["consensus_gap"] == pytest.approx([0.1, 0.1, -0.2, None])
    assert list(table(path, "RowChecks"))[4:] == [
        "key",
        "no_look_ahead",
        "gate",
        "surprise",
        "rounding",
    ]
    assert "DONE" not in all_text(path)
    assert table(path, "Inputs")["revision"] == pytest.approx([0.1, 0.2, None, None])
    unweighted, *_ = export(tmp_path, params="eps-v2", fields="expected_surprise")
    assert table(unweighted, "Inputs")["revision"] == [None] * 4


def test_rows_from_the_future_change_no_sheet_but_the_files_hash(tmp_path):
    first, *_ = export(tmp_path, name="first")
    later = [("NEW", *SMALL[0][1:4], DAY, 1), (*SMALL[1][:4], DAY, 9)]
    second, *_ = export(tmp_path, [*SMALL, *later], name="second")
    for sheet in ("Publication", "Inputs", "Workings"):
        assert table(first, sheet) == table(second, sheet)


def test_several_inputs_are_numbered_and_one_without_a_file_has_no_hash(tmp_path):
    models = write_panel(tmp_path / "models.csv", SMALL[:1])
    street = pd.DataFrame(SMALL[1:3], columns=HEADERS)
    write_audit(publish(read_panel([models, street]), DAY), tmp_path / "audit.xlsx")
    inputs = table(tmp_path / "audit.xlsx", "Inputs")
    assert (inputs["model_file"], inputs["consensus_file"]) == ([1], [2])
    assert "No hash" in all_text(tmp_path / "audit.xlsx")


@pytest.mark.parametrize(
    "rows",
    [
        [
            ("A", "eps", "", "model", "2025-04-10", 1),
            ("A", "eps", "", "consensus", "2025-04-10", 1e-310),
        ],
        # A gap of 0.5000000000004999 passes, and one of 0.500000000000505 does not.
        [
            ("A", "eps", "", "model", "2025-04-10", 1.5000000000005045),
            ("A", "eps", "", "consensus", "2025-04-10", 1.0000000000000049),
        ],
    ],
)
def test_a_row_that_excel_could_not_redo_stops_the_export(tmp_path, rows):
    with pytest.raises(WorkbookError, match="Excel could not redo the row of 'A eps'"):
        export(tmp_path, rows)
    assert not (tmp_path / "audit.xlsx").exists()


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("anchored.xlsx.edit.sheet.cell_xml.MAX_ROWS", 4)
    with pytest.raises(WorkbookError, match="needs 5 rows"):
        export(tmp_path)


def test_the_command_prints_the_digest_alone(anchored_cli, tmp_path):
    panel, out = write_panel(tmp_path / "panel.csv", SMALL), tmp_path / "audit.xlsx"
    status, printed, said = anchored_cli("export", panel, "--as-of", DAY, "--out", out)
    assert (status, printed) == (0, labelled(out, "About")["Content digest"] + "\n")
    assert "4 published" in said


def test_python_exports_a_frame_and_verifies_it(tmp_path):
    frame, out = pd.DataFrame(SMALL, columns=HEADERS), str(tmp_path / "audit.xlsx")
    exported = anchored.export_audit(frame, out, DAY, set_file(tmp_path))
    assert exported.digest == labelled(out, "About")["Content digest"]
    assert repr(exported).startswith(f"Wrote {out}: 3 published, 1 refused")
    checked = anchored.verify_audit(out)
    assert checked
    assert checked.differences.shape == (0, 2)
    assert "given as digest," in repr(checked)

    def scatter(book):
        for row in range(40, 80, 2):
            book["About"].cell(row, 1, "x")

    checked = anchored.verify_audit(edited(exported.path, scatter), exported.digest)
    assert not checked
    assert checked.differences.iloc[0].to_dict() == {
        "place": "About!A40",
        "problem": "a value was added",
    }
    assert repr(checked).splitlines()[10] == "... and 10 more, in .differences"


def test_an_edited_audit_is_replaced_only_on_request(anchored_cli, tmp_path):
    out, *_ = export(tmp_path)
    words = ["export", tmp_path / "panel.csv", "--as-of", DAY, "--out", out]
    assert anchored_cli(*words)[0] == 0
    edited(out, put("About!C4", "my note")).replace(out)
    before = out.read_bytes()
    status, _, said = anchored_cli(*words)
    assert (status, out.read_bytes()) == (2, before)
    assert "--overwrite" in said
    with pytest.raises(anchored.AnchoredError, match="overwrite=True"):
        anchored.export_audit(tmp_path / "panel.csv", out, DAY)
    assert anchored_cli(*words, "--overwrite")[0] == 0
    assert verify_audit(out)


def test_a_value_from_an_analysts_model_has_its_cell(tmp_path):
    model = openpyxl.Workbook()
    model.active.title = "Model"
    for row in (
        ["", "2Q24A", "3Q24A", "4Q24A", "1Q25E", "2Q25E"],
        ["Net income", 19, 20, 21, 24.2, 25],
        ["Diluted EPS", 1.9, 2.0, 2.1, 2.42, 2.5],
    ):
        model.active.append(row)
    model.save(tmp_path / "BEAT.xlsx")
    write_panel(tmp_path / "street.csv", SMALL[1:3])
    desk = tmp_path / "desk.toml"
    desk.write_text('[[inputs]]\npath = "BEAT.xlsx"\n[[inputs]]\npath = "street.csv"\n')
    out = anchored.export_audit(desk, tmp_path / "audit.xlsx", DAY).path
    inputs, about = table(out, "Inputs"), labelled(out, "About")
    assert (inputs["model"], inputs["model_cell"]) == ([2.42, 2.5], ["E3", "F3"])
    assert (inputs["consensus_row"], inputs["consensus_cell"]) == ([2, None], [None, None])
    files = [about[f"File {number}"] for number in (1, 2, 3)]
    assert files == ["BEAT.xlsx, sheet Model", "street.csv", "desk.toml"]
    assert verify_audit(out).findings == []


def test_about_says_what_the_source_of_a_mean_of_analysts_is(tmp_path):
    rows = [(*SMALL[0], "")]
    rows += [(*SMALL[0][:3], "analyst", f"2025-04-0{day}", day, f"a{day}") for day in (2, 3)]
    path, *_ = export(tmp_path, rows, headers=(*HEADERS, "analyst"))
    inputs = table(path, "Inputs")
    assert (inputs["consensus"], inputs["consensus_row"]) == ([2.5], [4])
    assert "the newest of them" in labelled(path, "About")["Reads"]


def test_a_full_disk_is_called_a_full_disk(anchored_cli, tmp_path, monkeypatch):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    panel = write_panel(tmp_path / "panel.csv", SMALL)
    monkeypatch.setattr("openpyxl.worksheet._writer.create_temporary_file", no_room)
    monkeypatch.setattr("os.fsync", no_room)
    status, _, said = anchored_cli("export", panel, "--as-of", DAY, "--out", tmp_path / "a.xlsx")
    assert (status, list(tmp_path.iterdir())) == (2, [panel])
    assert "the disk is full" in said


def test_the_command_loses_nothing(anchored_cli, tmp_path):
    book = tmp_path / "panel.xlsx"
    pd.DataFrame(SMALL, columns=HEADERS).to_excel(book, index=False)
    before = book.read_bytes()
    for out, as_of, message in [
        (book, DAY, "is an input"),
        (tmp_path / "audit.csv", DAY, "must end in"),
        (tmp_path / "no" / "audit.xlsx", DAY, "does not exist"),
        (tmp_path / "audit.xlsx", "2020-01-01", "training window"),
    ]:
        status, printed, said = anchored_cli("export", book, "--as-of", as_of, "--out", out)
        assert (status, printed) == (2, "")
        assert message in said
    assert list(tmp_path.iterdir()) == [book]
    assert book.read_bytes() == before


def test_an_input_that_changes_meanwhile_is_not_given_the_wrong_hash(
    anchored_cli, tmp_path, monkeypatch
):
    panel = write_panel(tmp_path / "panel.csv", SMALL)

    def publish_and_save(*arguments):
        write_panel(panel, SMALL[:3])
        return publish_with(*arguments)

    monkeypatch.setattr("anchored.cli.export.publish_with", publish_and_save)
    status, _, said = anchored_cli("export", panel, "--as-of", DAY, "--out", tmp_path / "a.xlsx")
    assert status == 2
    assert "changed after it was read" in said
    assert list(tmp_path.iterdir()) == [panel]


# Each export runs until its nth call that touches a file. The process then copies the target, as
# a kill there would leave it. At the last point it really does die, with no clean-up.
KILLED = """
import os, sys
from pathlib import Path
from anchored.cli.main import main
import anchored.cli.export

def watch(frame, event, function):
    if event == "c_call" and function.__name__ in sys.argv[2].split(","):
        calls.append(function)
        Path(f"{target}.{len(calls):04}").write_bytes(target.read_bytes())
        if len(calls) > int(sys.argv[1]):
            os._exit(9)

target, calls = Path(sys.argv[-1]), []
sys.setprofile(watch)
main(sys.argv[3:])
sys.setprofile(None)
assert "pandas" not in sys.modules
"""


def test_a_kill_at_any_point_leaves_the_old_file_or_a_whole_new_one(tmp_path):
    path, *_ = export(tmp_path, as_of="2025-04-12")
    old = path.read_bytes()

    def run(calls, names):
        path.write_bytes(old)
        words = [str(calls), names, "export", tmp_path / "panel.csv", "--as-of", DAY, "--out", path]
        return subprocess.run(
            [sys.executable, "-c", KILLED, *words], capture_output=True
        ).returncode

    def state(content):
        if content == old:
            return "old"
        (tmp_path / "left.xlsx").write_bytes(content)
        assert verify_audit(tmp_path / "left.xlsx").findings == []
        return "new"

    assert run(10**6, "writelines,flush,fsync,replace,lstat") == 0
    left = [each.read_bytes() for each in sorted(tmp_path.glob("audit.xlsx.*"))]
    assert len(left) > 30
    assert [state(content) for content in dict.fromkeys(left)] == ["old", "new"]
    for calls, names in [(0, "writelines"), (12, "writelines"), (0, "fsync")]:
        assert run(calls, names) == 9
        assert state(path.read_bytes()) == "old"


def test_the_workbook_in_the_repository_is_current(tmp_path):
    build_audit.build(tmp_path / "new.xlsx")
    new, kept = conformance.parts(tmp_path / "new.xlsx"), conformance.parts(build_audit.TARGET)
    del new["docProps/core.xml"], kept["docProps/core.xml"]
    assert new == kept, "Run python workbooks/build_audit.py"
