"""Whatever goes wrong, the workbook is the old one or a whole new one."""

import errno
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from anchored.base.errors import AnchoredError
from anchored.panel.settings.named_cells import Settings
from anchored.refresh import closed as module
from anchored.refresh import lock
from anchored.xlsx.edit.editor import Editor
from tests.refresh import books
from tests.refresh.books import MONDAY, TUESDAY, WEDNESDAY
from tests.refresh.refreshing import refresh, refused
from tests.xlsx import conformance

# Ends the process with no clean-up at all, just before a certain call that touches the disk.
DIES = """
import os, sys
from anchored.cli.main import main
import anchored.cli.refresh

def watch(frame, event, function):
    global left
    if event == "c_call" and function.__name__ in sys.argv[2].split(","):
        left -= 1
        if left < 0:
            os._exit(9)

left = int(sys.argv[1])
sys.setprofile(watch)
main(sys.argv[3:])
"""


@pytest.fixture
def book(tmp_path):
    path = books.make(tmp_path / "book.xlsx", add=books.add_features)
    refresh(path, MONDAY)
    return path


def test_a_kill_at_any_point_leaves_a_whole_file_that_refreshes(book, tmp_path):
    old = book.read_bytes()
    refresh(book, TUESDAY, "--out", tmp_path / "new.xlsx")
    new = (tmp_path / "new.xlsx").read_bytes()
    points = [(0, "decompress"), (0, "compress"), (0, "writelines"), (20, "writelines")]
    points += [(0, "fsync"), (0, "unlink")]
    outcomes = []
    for skipped, calls in points:
        book.write_bytes(old)
        words = [str(skipped), calls, "refresh", book, "--as-of", TUESDAY]
        assert subprocess.run([sys.executable, "-c", DIES, *words], check=False).returncode == 9
        outcomes.append({old: "old", new: "new"}.get(book.read_bytes()))
    assert outcomes == ["old"] * 5 + ["new"]
    module.refresh(book, Settings(WEDNESDAY))
    assert books.record(book)["Changes"] == "3 reported"


@pytest.mark.parametrize("room", [0, 5000, None])
def test_a_full_disk(book, monkeypatch, room):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    if room is None:  # Some file systems say so only at the end.
        monkeypatch.setattr(os, "fsync", fail)
    else:
        monkeypatch.setattr(Editor, "save", lambda _, stream: fail(stream.write(b"x" * room)))
    assert "the disk is full" in refused(book, TUESDAY)


def test_refreshes_at_once_take_turns(book):
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(module.refresh, book, Settings(TUESDAY)) for _ in range(4)]
    assert sorted(len(run.result().changes) for run in runs) == [0, 0, 0, 3]
    conformance.check(book)


def test_a_refresh_does_not_wait_for_ever(book, monkeypatch):
    monkeypatch.setattr(lock, "LONGEST_WAIT_SECONDS", 0)
    with lock.turn_to_write(book), ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(module.refresh, book, Settings(TUESDAY))
        assert "another refresh of it" in str(waiting.exception())


def meanwhile(monkeypatch, action):
    save = Editor.save
    monkeypatch.setattr(Editor, "save", lambda editor, stream: (save(editor, stream), action()))


@pytest.mark.parametrize("copy", [None, "copy.xlsx"])
def test_what_the_user_saves_meanwhile_is_kept(book, monkeypatch, copy):
    target = book.with_name(copy) if copy else book
    theirs = books.make(book.with_name("theirs.xlsx")).read_bytes()
    meanwhile(monkeypatch, lambda: target.write_bytes(theirs))
    with pytest.raises(AnchoredError, match="saved while this refresh ran"):
        module.refresh(book, Settings(TUESDAY), out=target)
    assert target.read_bytes() == theirs


def test_a_workbook_that_is_opened_meanwhile_is_not_replaced(book, monkeypatch):
    meanwhile(monkeypatch, book.with_name("~$book.xlsx").touch)
    assert "open in Excel" in refused(book, TUESDAY)


def test_a_read_only_workbook_can_still_be_copied(book):
    book.chmod(0o444)
    assert "read-only" in refused(book, TUESDAY)
    refresh(book, TUESDAY, "--out", book.with_name("copy.xlsx"))


def test_a_damaged_part_gives_a_result_or_our_own_error(book):
    books.put(book, "Publication", W2="=SUM(H2:H4)")
    whole, chance, outcomes = book.read_bytes(), random.Random(3), set()
    names = [name for name in conformance.parts(whole) if name.endswith((".xml", ".rels"))]

    def damage(parts):
        name = chance.choice(names)
        at = chance.randrange(len(parts[name]))
        inserted = chance.choice([b"", b"9", b'"', b"<", b"-", b"&#0;", b"\xff", b"<f/>"])
        parts[name] = parts[name][:at] + inserted + parts[name][at + chance.choice([0, 1, 30]) :]

    for _ in range(60):
        book.write_bytes(whole)
        books.rewrite(book, damage)
        try:
            outcomes.add(len(module.refresh(book, Settings(TUESDAY)).changes))
        except AnchoredError:
            outcomes.add("refused")
    assert {"refused", 4} <= outcomes


def test_a_refresh_imports_no_heavy_library(book):
    script = (
        "import sys; from anchored.cli.main import main; assert main(sys.argv[1:]) == 0; "
        "print(*{'pandas', 'openpyxl', 'pyarrow', 'pydantic', 'rich'} & set(sys.modules))"
    )
    words = [sys.executable, "-c", script, "refresh", book, "--as-of", TUESDAY]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout.split() == []
