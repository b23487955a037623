"""The observations of a table with a column for each source."""

from dataclasses import replace

import numpy as np

from anchored.base.columns import NOT_A_TIME, Column, Flags, Floats, Integers, Labels, Moments
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.declared import ANALYSTS, ANNOUNCEMENTS
from anchored.panel.layouts.headers import fold
from anchored.panel.layouts.observations import Observations, end_to_end
from anchored.panel.layouts.tables.keys import check_analysts_are_named, row_facts, with_signs
from anchored.panel.layouts.tables.plan import ColumnSet, Plan
from anchored.panel.layouts.tables.wide import stamping
from anchored.panel.layouts.tables.wide.values import (
    RESULTS,
    Notes,
    marked_as_actual,
    parse_values,
    wide_values,
)
from anchored.panel.model import LIVE, Reading, Source
from anchored.panel.parse.cells import Cells
from anchored.panel.parse.names import SOURCES
from anchored.panel.parse.period_places import (
    LENGTH_PREFIXES,
    NEXT_REPORT,
    QUARTER,
    REPORT_PREFIX,
    is_bare_date,
)

# The further columns that belong to one source alone.
_SOURCE_OF = {
    "analyst": Source.ANALYST,
    "analyst_count": Source.CONSENSUS,
    "analyst_stdev": Source.CONSENSUS,
    "model_kind": Source.MODEL,
}


def read_wide(body: Body, plan: Plan) -> Observations:
    if "subject" in body and any(each.period for each in plan.sets):
        body.refuse(
            "subject",
            body.reads("subject", [body.header("subject").lower()]),
            "a second header starts here, with other periods. Give each table its own file.",
        )
    parsed, notes = parse_values(body, plan.sets), Notes(plan.name, [*plan.assumed])
    readers = (_SetReader(body, each, plan, parsed, notes) for each in plan.sets)
    parts = [part for reader in readers for part in reader.read()]
    return replace(end_to_end(parts), reading=notes.reading())


class _SetReader:
    """Dates the values of one set of a table's columns, and makes observations of them."""

    def __init__(
        self, body: Body, columns: ColumnSet, plan: Plan, parsed: dict[int, Floats], notes: Notes
    ) -> None:
        self.rows = rows = body.named(columns.columns)
        self.layout, self.notes = plan.layout, notes
        self.values = wide_values(rows, parsed, self.layout, notes)
        self.facts = row_facts(rows, columns, self.layout)
        self.dates, self.zoned = rows.dates(
            stamping.stamping_columns(rows, self.values), wall_clock=bool(self.layout)
        )
        if not stamping.is_report_a_stamp(rows):
            self.dates |= rows.expected_reports()
        self._settle_plain_date()
        self.is_reported = stamping.has_reported(self.values, self.dates, self.facts.subject)
        self.is_announcements = (
            "actual" in self.values
            and "report_date" in self.dates
            and not self.dates.keys() & {"timestamp", "consensus_date"}
        )
        self._name_by_reports()
        if self.is_announcements:
            self._take_as_announcements()

    def read(self) -> list[Observations]:
        is_before_report = self.is_reported & self.is_announcements
        stamps = stamping.stamps_of(self.values, self.dates, is_before_report)
        values = self.values | self._marked_results(stamps)
        parts = []
        for name, numbers in values.items():
            found = ~np.isnan(numbers)
            if name == "actual":
                found &= ~stamping.repeats(self.facts, numbers, stamps[name])
            elif name == "has_reported":
                found = (found | self.is_reported) & np.isnan(values["actual"])
                numbers = np.broadcast_to(0.0, len(found))
            elif name == "prior_consensus":
                found &= ~np.isnat(stamps[name])
            parts.append(self._part(name, found, stamps[name], numbers))
        return parts

    def _settle_plain_date(self) -> None:
        """A column named Date may be the announcement or the period's end, and not a stamp."""
        if "timestamp" not in self.dates or "actual" not in self.values:
            return
        days, header = self.dates["timestamp"], self.rows.header("timestamp")
        is_plain = not self.layout and not self._has_model() and fold(header) == "date"
        if self.dates.keys() == {"timestamp"}:
            if self.values.keys() <= RESULTS or (
                is_plain and stamping.is_one_report_a_row(self.facts, days, self.values["actual"])
            ):
                self.dates["report_date"] = self.dates.pop("timestamp")
                self.notes.assumed.append(f"The column {header!r} is the announcement.")
        elif (
            is_plain
            and "report_date" in self.dates
            and not any(self.facts.period.texts)
            and stamping.are_period_ends(self.facts, days, self.dates["report_date"])
        ):
            self.facts = self.facts._replace(period=_day_labels(self.dates.pop("timestamp")))
            self.notes.assumed.append(f"The column {header!r} is the period's end.")

    def _has_model(self) -> bool:
        return "model" in self.values and not np.isnan(self.values["model"]).all()

    def _name_by_reports(self) -> None:
        """Where rows have no period, their announcements tell them apart."""
        facts = self.facts
        if set(facts.period.texts) == {NEXT_REPORT}:
            self.notes.assumed.append(
                "The table names no period, so its values are taken to be for the next report. "
                "They give no revision."
            )
        if any(facts.period.texts) or "report_date" not in self.dates:
            return
        days = self.dates["report_date"].astype("datetime64[D]")
        if "actual" in self.values or (
            "timestamp" not in self.dates and stamping.varies_within_a_key(facts, days)
        ):
            self.facts = facts._replace(period=_day_labels(days, REPORT_PREFIX))

    def _take_as_announcements(self) -> None:
        if self.values.keys() - RESULTS:
            self.notes.assumed.append(
                "Estimates have no date, so each is stamped on the day before its announcement."
            )
        if not any(self.facts.metric.texts) and not self._has_model():
            self.notes.assumed.append("The table names no metric, so it is taken as EPS.")
            self.facts = self.facts._replace(metric=Labels.repeat("eps", len(self.rows)))
        if self.layout:
            self.facts = self.facts._replace(period=self.facts.period.mapped(_as_quarter))
        else:
            self.notes.layout = ANNOUNCEMENTS

    def _marked_results(self, stamps: dict[str, Moments]) -> dict[str, Floats]:
        """The values that change where rows are marked as actuals. Their stamps are added."""
        is_marked = marked_as_actual(self.rows)
        if "actual" in self.values or not is_marked.any():
            return {}
        none = np.full(len(self.rows), np.nan)
        name, *others = self.values
        if others and self.dates.keys() - {"report_date"}:
            # A history may mark its old periods with hindsight.
            return {}
        self.notes.assumed.append("Rows marked A or Actual have reported.")
        stamps["actual"] = stamps["has_reported"] = np.where(
            np.isnat(stamps[name]), LIVE, stamps[name]
        )
        if others:
            return {"actual": none, "has_reported": np.where(is_marked, 0.0, none)}
        numbers = self.values[name]
        return {
            name: np.where(is_marked, none, numbers),
            "actual": np.where(is_marked, numbers, none),
        }

    def _source(self, name: str) -> Source:
        if name == "prior_consensus" and "prior_consensus_date" in self.dates:
            return Source.CONSENSUS
        if name != "value":
            return SOURCES[name]
        if self.layout and self.layout.shape != ANALYSTS:
            return SOURCES[self.rows.options.source or "consensus"]
        return Source.ANALYST

    def _further(self, name: str, source: Source) -> dict[str, Column]:
        further = {
            n: e for n, e in self.facts.further.items() if _SOURCE_OF.get(n, source) == source
        }
        if name in self.rows:
            further = with_signs(further, self.rows.cells_of(name))
        if name not in RESULTS and "report_date" in self.dates:
            # Of a report that has been made, the date may not have been known with the estimate.
            further["report_date"] = np.where(
                self.is_reported, NOT_A_TIME, self.dates["report_date"]
            )
            if self.is_announcements and f"{name}_date" not in self.dates:
                further |= self._known_after()
        return further

    def _known_after(self) -> dict[str, Column]:
        """The estimate for a coming report is newer than the company's last one in the table."""
        days = self.dates["report_date"]
        latest = stamping.latest_report(self.facts.subject, days, self.is_reported)
        latest[self.is_reported] = NOT_A_TIME
        return {} if np.isnat(latest).all() else {"known_after": latest}

    def _part(self, name: str, found: Flags, stamps: Moments, values: Floats) -> Observations:
        source = self._source(name)
        if source == Source.ANALYST:
            check_analysts_are_named(self.rows, name, found)
        row: Integers | slice = slice(None) if found.all() else np.flatnonzero(found)
        timestamp = stamps[row]
        if (undated := np.isnat(timestamp)).any():
            timestamp = np.where(undated, LIVE, timestamp)
        return Observations(
            subject=self.facts.subject[row],
            metric=self.facts.metric[row],
            period=self.facts.period[row],
            source=np.where(undated, np.int8(Source.UNDATED), np.int8(source)),
            timestamp=timestamp,
            value=values[row],
            row=self.rows.numbers_in_file[row],
            origin=self.rows.grid.origin,
            zoned=self.zoned if (timestamp != LIVE).any() else None,
            reading=Reading(""),
            further={each: column[row] for each, column in self._further(name, source).items()},
        )


def _day_labels(moments: Moments, prefix: str = "") -> Labels:
    days = Cells(moments=moments.astype("datetime64[D]")).as_text()
    return days.mapped(lambda day: day and prefix + day)


def _as_quarter(label: str) -> str:
    return LENGTH_PREFIXES[QUARTER] + label if is_bare_date(label) else label
