"""LibreOffice as a second opinion on the workbooks that we write."""

import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape


def convert(books, folder, to="xlsx"):
    """Open each workbook and save it into `folder`. Gives the saved paths."""
    with tempfile.TemporaryDirectory() as profile:
        own_profile = f"-env:UserInstallation={Path(profile).as_uri()}"
        command = ["soffice", own_profile, "--headless", "--convert-to", to, "--outdir", folder]
        subprocess.run([*command, *books], check=True, capture_output=True, timeout=600)
    saved = [Path(folder, f"{Path(book).stem}.{to}") for book in books]
    assert all(path.exists() for path in saved), "LibreOffice could not open a workbook"
    return saved


_MODULE = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
script:language="StarBasic">Sub Main
    On Error GoTo Done
    Dim options(0) As New com.sun.star.beans.PropertyValue
    options(0).Name = "Hidden" : options(0).Value = True
    book = StarDesktop.loadComponentFromURL("{book}", "_blank", 0, options())
    {statements}
    options(0).Name = "FilterName" : options(0).Value = "Calc MS Excel 2007 XML"
    book.storeToURL("{saved}", options())
Done:
    StarDesktop.terminate()
End Sub</script:module>"""


def edit(book, saved, statements):
    """Open a workbook as `book`, run these statements of LibreOffice Basic, and save a copy."""
    with tempfile.TemporaryDirectory() as profile:
        command = ["soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        subprocess.run([*command, "--terminate_after_init"], check=True, timeout=600)
        Path(profile, "user/basic/Standard/Module1.xba").write_text(
            _MODULE.format(book=book.as_uri(), saved=saved.as_uri(), statements=escape(statements))
        )
        subprocess.run([*command, "macro:///Standard.Module1.Main"], check=True, timeout=120)
    assert saved.exists(), "The macro failed"
    return saved
