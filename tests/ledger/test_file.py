"""The file survives kills, full disks and rivals, shows any edit, and keeps its format."""

import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import anchored
from anchored import PanelError, read_panel, review
from anchored.ledger.lookup import published_in
from anchored.ledger.verify import verify_ledger
from tests.ledger.desks import history, paste, recorded

FORMAT_1 = Path(__file__).with_name("format1.ledger")
FORMAT_1_DIGEST = "3b89eaf63046a2e9ae4c6d21b61e34fafd14d361476e510db00e188af9e5382d"

COMMAND = "import sys; from anchored.cli.main import main; sys.exit(main(sys.argv[1:]))"
# With a small cache, SQLite has already changed the file when the process stops.
STALLING = """
from anchored.panel.recorded.database import Database
append = Database.append
def stall(self, *arguments):
    self._connection.execute("PRAGMA cache_size = 1")
    made = append(self, *arguments)
    print("appended", flush=True)
    input()
    return made
Database.append = stall
"""
ANNOUNCING = """
import sys
sys.addaudithook(lambda event, _: event == "sqlite3.connect" and print(event, flush=True))
"""
# The system refuses to let any file grow past a size, as a full disk does.
CRAMPED = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))\n"


def start(ledger, prelude="", *, consensus=1.0, as_of="2025-04-11"):
    """A process that records 2,000 tickers."""
    noise = np.random.default_rng(0).random(2000)
    rows = {"ticker": [f"T{each}" for each in range(2000)], "consensus": consensus + noise}
    street = ledger.with_name(f"street {consensus}.csv")
    pd.DataFrame(rows).assign(metric="eps", period="2025Q1").to_csv(street, index=False)
    words = ["record", street, "--ledger", ledger, "--as-of", as_of]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-B", "-c", prelude + COMMAND, *words], text=True, **pipes
    )


@pytest.mark.parametrize("is_first", [False, True])
def test_a_kill_leaves_no_half_record(ledger, is_first):
    before = None if is_first else recorded(ledger, "2025-04-10", consensus=2.0)
    size = 0 if is_first else ledger.stat().st_size
    with start(ledger, STALLING) as writer:
        assert writer.stdout.readline() == "appended\n"
        writer.kill()
    assert ledger.stat().st_size > size
    if before:
        assert len(read_panel(ledger)) == 1
        assert before.digest in verify_ledger(ledger).lines[1]
    assert recorded(ledger, "2025-04-12", consensus=2.1).number == 2 - is_first
    assert verify_ledger(ledger).passed


def test_a_full_disk_leaves_the_ledger_as_it_was(ledger):
    recorded(ledger, "2025-04-10", consensus=2.0)
    content = ledger.read_bytes()
    with start(ledger, CRAMPED.format(len(content) + 20_000)) as writer:
        _, message = writer.communicate()
    assert writer.returncode == 2
    assert "was left as it was: the disk" in message
    assert len(read_panel(ledger)) == 1
    assert ledger.read_bytes() == content


def test_a_second_writer_waits_and_builds_on_the_first(ledger):
    with start(ledger, STALLING) as first:
        assert first.stdout.readline() == "appended\n"
        with start(ledger, ANNOUNCING, consensus=5.0, as_of="2025-04-12") as second:
            assert second.stdout.readline() == "sqlite3.connect\n"
            with pytest.raises(subprocess.TimeoutExpired):
                second.wait(0.5)
            assert "Record 1 " in first.communicate("\n")[0]
            assert "Record 2 " in second.communicate()[0]
    assert len(read_panel(ledger)) == 4000
    assert verify_ledger(ledger).passed


def edit(ledger, *statements):
    with closing(sqlite3.connect(ledger, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.fixture
def digests(ledger):
    return [recorded(ledger, f"2025-04-1{day}", consensus=2 + day).digest for day in range(3)]


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ("UPDATE records SET back_dated = 0 WHERE number = 2", "record 2 of"),
        ("UPDATE records SET details = replace(details, '0.5', '0.6')", "record 1 of"),
        (
            "UPDATE columns SET data = x'00' WHERE record = 3 AND name = 'anchored_level'",
            "record 3",
        ),
        ("UPDATE columns SET data = 'x' WHERE record = 3 AND name = 'value'", "record 3"),
        ("DELETE FROM columns WHERE record = 2 AND part = 'seen'", "record 2 of"),
        ("DELETE FROM records WHERE number = 2", "record 2 of"),
        ("DELETE FROM records WHERE number = 3", "no record of"),
    ],
)
def test_verify_finds_an_edit(ledger, digests, change, finding, anchored_cli):
    with pytest.raises(sqlite3.IntegrityError, match="only ever added to"):
        edit(ledger, change)
    triggers = [f"no_{a}_of_{b}" for a in ("update", "delete") for b in ("records", "columns")]
    edit(ledger, *(f"DROP TRIGGER {each}" for each in triggers), change)
    status, out, _ = anchored_cli("verify", ledger, "--digest", digests[2])
    assert (status, f"FAIL: {finding}" in out) == (1, True)
    if finding != "no record of":
        assert "is not reviewed" in anchored_cli("review", ledger)[2]


def test_an_earlier_digest_vouches_for_its_part_of_the_ledger(ledger, digests, anchored_cli):
    status, out, _ = anchored_cli("verify", ledger, "--digest", digests[1].upper())
    assert (status, "that of record 2," in out, "3 back-dated" in out) == (0, True, True)
    assert anchored_cli("verify", ledger, "--digest", "0" * 64)[0] == 1
    assert anchored_cli("verify", ledger, "--digest", "abc")[0] == 2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: edit(path, "PRAGMA user_version = 2"), "of format 2"),
        (lambda path: edit(path, "PRAGMA application_id = 7"), "another program's"),
        (lambda path: path.write_text("My notes. " * 99), "not a ledger"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_a_file_that_is_no_sound_ledger_is_left_alone(ledger, digests, spoil, cause):
    spoil(ledger)
    content = ledger.read_bytes()
    with pytest.raises(PanelError, match=cause):
        recorded(ledger, "2025-04-20", paste(consensus=2.0))
    assert ledger.read_bytes() == content


def test_format_1_keeps_opening_and_growing(ledger):
    shutil.copy(FORMAT_1, ledger)
    assert verify_ledger(ledger, FORMAT_1_DIGEST).passed
    assert history(ledger, "consensus") == [("03-01 09:29", 1.6), ("04-10 09:29", 2.0)]
    assert history(ledger, "model") == [("03-01 09:29", 2.4)]
    assert published_in(ledger).cell("Acme Inc", "eps", "2025-03-31", "prior") == 1.6
    # Anchored at 2 * (1 + 0.0318 + 0.5 * 0.2), against an actual of 2.3.
    assert review(ledger).mean_error["anchored"] == pytest.approx(0.0182)
    assert recorded(ledger, "2025-05-01", period="2025Q2", consensus=2.0).number == 6
    assert verify_ledger(ledger, FORMAT_1_DIGEST).passed


def test_the_documented_schema_is_enough_to_read_and_check_a_ledger():
    with closing(sqlite3.connect(f"{FORMAT_1.as_uri()}?mode=ro", uri=True)) as connection:
        records = connection.execute("SELECT * FROM records ORDER BY number").fetchall()
        columns = connection.execute("SELECT * FROM columns ORDER BY part, name").fetchall()
    digest = ""
    for *row, _ in records:
        own = [[*e[1:5], hashlib.sha256(e[5]).hexdigest()] for e in columns if e[0] == row[0]]
        digest = hashlib.sha256(json.dumps([digest, *row, own]).encode()).hexdigest()
    assert digest == FORMAT_1_DIGEST
    ((*_, kind, _, data),) = (
        each for each in columns if each[:3] == (2, "publication", "revision")
    )
    assert np.frombuffer(zlib.decompress(data), kind) == pytest.approx([0.25])


def test_in_python_a_check_is_true_only_where_it_passed():
    assert anchored.verify_ledger(str(FORMAT_1), FORMAT_1_DIGEST.upper())
    failed = anchored.verify_ledger(FORMAT_1, "0" * 64)
    assert not failed
    assert repr(failed).startswith("FAIL: no record")
    with pytest.raises(anchored.AnchoredError, match="Check it with verify_ledger"):
        anchored.verify_audit(FORMAT_1)
