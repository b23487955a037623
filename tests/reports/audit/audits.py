"""Panels to export, and ways to read and edit the result with other libraries."""

import csv
from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

import openpyxl
from openpyxl.utils import get_column_letter

from anchored.panel.read import read_panel
from anchored.publish import publish
from anchored.reports.audit.export import write_audit
from tests.excel.cases import EXAMPLE_TOML
from tests.reports.engines import without_results

HEADERS = ("subject", "metric", "period", "source", "timestamp", "value")
DAY = "2025-04-15"
# Under example-v1, surprise = 0.02 + 0.25 * gap + 0.1 * revision. Rows 2 on of the file.
SMALL = [
    ("BEAT", "eps", "2025Q1", "model", "2025-04-10", 2.42),
    ("BEAT", "eps", "2025Q1", "consensus", "2025-04-01", 2.2),
    ("BEAT", "eps", "2025Q1", "consensus", "2025-03-01", 2.0),
    ("LOSS", "eps", "2025Q1", "model", "2025-04-10", -0.72),
    ("LOSS", "eps", "2025Q1", "consensus", "2025-04-01", -0.8),
    ("LOSS", "eps", "2025Q1", "consensus", "2025-03-01", -1.0),
    ("MISS", "eps", "2025Q1", "model", "2025-04-10", 4.8),
    ("MISS", "eps", "2025Q1", "consensus", "2025-04-01", 6.0),
    ("OLD", "eps", "2025Q1", "model", "2025-02-28", 1.3),
    ("OLD", "eps", "2025Q1", "consensus", "2025-04-01", 1.0),
    ("DONE", "eps", "2025Q1", "model", "2025-04-10", 1.1),
    ("DONE", "eps", "2025Q1", "actual", "2025-04-14", 1.07),
]
AWKWARD_TEXTS = ["=1+1", "+A1", "@x", "0700", "1E5", "TRUE", "NA", "'quoted", 'a"b', "<&>", "A*"]
AWKWARD_TEXTS += ["A?", "~", "_x0041_", "bell\x07", "Stra\u00dfe", "\N{ROCKET} \u65e5\u672c"]
# Its numbers have 17 digits, and a look-up that read wildcards would give it the metric "ebit".
OTHER_TOML = f"""\
version = "1e5"
metrics = ["e*", "gro\N{LATIN SMALL LETTER SHARP S}", "=sales"]
fitted_through = 2019-12-31
limits = {{max_model_age_days = 10.5, max_consensus_age_days = 90, max_gap = 0.1, max_revision = 1}}
coefficients.customary_beat = {-1 / 70!r}
coefficients.gap_weight = {2 / 3!r}
coefficients.revision_weight = {-0.1 - 0.2!r}
provenance = {{note = "=two\\r\\nlines", "=key" = [1, 2], deep = {{on = 2020-01-01}}}}
"""


def write_panel(path, rows, headers=HEADERS):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([headers, *rows])
    return path


def set_file(folder, text=EXAMPLE_TOML, name="example.toml"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def export(
    folder,
    rows=SMALL,
    as_of=DAY,
    params=None,
    fields=None,
    name="audit",
    headers=HEADERS,
    exact=False,
):
    """Gives the path, the publication and the digest."""
    panel = read_panel(write_panel(folder / "panel.csv", rows, headers))
    publication = publish(panel, as_of, params or set_file(folder), fields).for_sharing(exact)
    path = folder / f"{name}.xlsx"
    return path, publication, write_audit(publication, path, exact=exact).digest


def export_dense(folder, seed, keys, fields=None, exact=False):
    """A random panel in which most keys lie at or just beside some limit."""
    random = Random(seed)
    as_of = datetime(2025, 4, 15) + timedelta(microseconds=random.randrange(86_400 * 10**6))
    as_of = as_of.replace(microsecond=0) if seed % 2 else as_of
    subjects = [*AWKWARD_TEXTS, *(f"S{number}" for number in range(keys))][:keys]
    rows = [row for subject in subjects for row in _dense_key(random, subject, as_of)]
    sets = [set_file(folder), set_file(folder, OTHER_TOML, "other.toml")]
    return export(folder, rows, as_of, sets, fields, f"dense{seed}", exact=exact)


def _dense_key(random, subject, as_of):
    metric = random.choice(["eps"] * 9 + ["e*", "=sales", "gro\u00df", "gross", "ebit", ""])
    widest_gap, widest_revision, oldest = (0.5, 0.4, 45) if metric == "eps" else (0.1, 1, 10.5)

    def beside(base, limit):
        share = random.choice(
            [limit, limit, limit + 1e-11, limit - 1e-11, 0, limit * random.random()]
        )
        exact = base + abs(base) * share * random.choice([-1, 1])
        return random.choice([exact, float(f"{exact:.13g}")])

    def aged(days):
        nudge = random.choice([0, 0, 0, 0, -1, -1000, -(10**6), 1, 1000])
        return as_of - timedelta(random.choice([days, days, 1, 0.3, 0]), microseconds=nudge)

    prior = (
        random.choice([-1, 1]) * random.randint(1, 999) * 10.0 ** random.choice([-9, -2, -2, 11])
    )
    consensus = 0.0 if random.random() < 0.05 else beside(prior, widest_revision)
    observations = [
        ("model", aged(oldest), beside(consensus, widest_gap)),
        ("consensus", aged(60), consensus),
        ("consensus", aged(60) - timedelta(30), 0.0 if random.random() < 0.1 else prior),
    ]
    if random.random() < 0.08:
        source, stamp, value = random.choice(observations)
        observations.append((source, stamp, value + 1))
    for source, stamp, value in observations:
        blank = random.random() < 0.04
        yield subject, metric, "2025Q1", source, stamp.isoformat(), "" if blank else repr(value)


def table(path, sheet):
    """A sheet's saved values by header, with spaces in a header as underscores."""
    book = openpyxl.load_workbook(path, data_only=True)
    return {
        header.replace(" ", "_"): [None if value == "" else value for value in values]
        for header, *values in book[sheet].iter_cols(values_only=True)
    }


def labelled(path, sheet):
    """Column B of a sheet by column A."""
    rows = openpyxl.load_workbook(path, data_only=True)[sheet].iter_rows(values_only=True)
    return {row[0]: row[1] for row in rows if row[0]}


def edited(path, change):
    """A copy that openpyxl has opened, changed and saved."""
    book = openpyxl.load_workbook(path)
    change(book)
    book.save(copy := path.with_name("edited.xlsx"))
    return copy


def put(place, value):
    sheet, address = place.split("!")
    return lambda book: book[sheet].__setitem__(address, value)


def sort_rows(sheet):
    def reverse(book):
        rows = list(book[sheet].iter_rows(min_row=2))
        for row, values in zip(rows, [[c.value for c in each] for each in rows][::-1], strict=True):
            for cell, value in zip(row, values, strict=True):
                cell.value = value

    return reverse


def scoped_set(folder, version, scope, metrics='["eps"]', tick=0.01, max_gap=0.5):
    """Under each, surprise = 0.02 + 0.25 * gap + 0.1 * revision. A tick of None is no posterior."""
    posterior = f"""[posterior]
tick = {tick}
prior_reports = 2.0
prior_spread = 0.08
record_weight = 1.2
record_lean = 0.08
model_share = {1 / 3!r}
low_width = 1.6
high_width = 1.8
"""
    text = f"""format = 2
version = "{version}"
{f"metrics = {metrics}" if metrics else ""}
fitted_through = 2020-12-31
scope = {{{scope}}}
coefficients = {{customary_beat = 0.02, gap_weight = 0.25, revision_weight = 0.1}}
[limits]
max_model_age_days = 45
max_consensus_age_days = 60
max_gap = {max_gap}
max_revision = 0.4
{posterior if tick is not None else ""}"""
    return set_file(folder, text, f"{version}.toml")


def posterior_sets(folder):
    quarter = 'period = "quarter", horizon = "next"'
    return [
        scoped_set(folder, "cents", quarter),
        scoped_set(folder, "sales", quarter, '["revenue"]', tick=0, max_gap=0.1),
        scoped_set(folder, "no-posterior", quarter, '["ebit"]', tick=None),
    ]


def past_reports(subject, metric, pairs):
    """Each (actual, consensus) is a quarter's, from 2024Q4 back. None leaves a gap."""
    for back, pair in enumerate(pairs):
        year, quarter = divmod(2024 * 4 + 3 - back, 4)
        announced = datetime(year, 3 * quarter + 3, 28, 16, 5) + timedelta(30)
        key = (subject, metric, f"{year}Q{quarter + 1}")
        if pair is not None:
            yield (*key, "actual", announced.isoformat(), pair[0])
            yield (*key, "consensus", (announced - timedelta(2)).isoformat(), pair[1])


def season_with_history(seed, companies):
    """With losses, splits, gaps, ties, long and short records, and rows that are refused."""
    random = Random(seed)
    rows = []
    for number in range(companies):
        subject, metric = f"S{number}", random.choice(["eps"] * 5 + ["revenue"] * 3 + ["ebit", "x"])
        unit = 1e9 / 7 if metric == "revenue" else 1
        size = random.choice([0.03, 0.4, 2, 2, 30, -0.5])

        def near(value, share, unit=unit):
            return round(value * (1 + random.gauss(0, share)), 2) * unit

        pairs = []
        for back in range(random.choice([0, 1, 2, 5, 14])):
            then = size * (4 if number % 5 == 0 and back > 2 else 1)
            pairs.append(None if random.random() < 0.1 else (near(then, 0.1), near(then, 0.02)))
        rows += past_reports(subject, metric, pairs)
        key, read = (subject, metric, "2025Q1"), random.choice(["2025-04-01"] * 9 + ["2025-01-05"])
        rows.append((*key, "consensus", read, near(size, 0.05) * (random.random() > 0.05)))
        rows.append((*key, "consensus", "2025-01-02", near(size, 0.05)))
        if random.random() < 0.8:
            rows.append((*key, "model", "2025-04-10", near(size, random.choice([0.05, 0.4]))))
    return rows


def recalculated(engine_type, path):
    engine = engine_type(without_results(path, path.with_name("bare.xlsx")))
    engine.calculate()
    return engine


def engine_table(engine, path, sheet):
    """As `table`, but with what an engine has worked out."""
    found = {}
    for number, (name, saved) in enumerate(table(path, sheet).items(), 1):
        letters = get_column_letter(number)
        values = [engine.value(sheet, f"{letters}{row + 2}") for row in range(len(saved))]
        found[name] = [None if value == "" else value for value in values]
    return found


def forged(publication, path, monkeypatch, **columns):
    """The audit of a publication that was tampered with. Its seal and digest agree with it."""
    monkeypatch.setattr("anchored.reports.audit.export._check_that_excel_can_follow", lambda *_: 0)
    write_audit(replace(publication, all_columns=publication.all_columns | columns), path)
    return path
