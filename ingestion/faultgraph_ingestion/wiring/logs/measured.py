"""One measured column's readings: their values, limits, kinds and verdicts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.resistances import Resistances, read_node_limit, read_values
from faultgraph_ingestion.wiring.cells.values import (
    AMBIGUOUS,
    DASHES,
    SHORTED,
    UNREADABLE,
    parse_values,
)
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.logs.fault_words import kinds_by_word
from faultgraph_ingestion.wiring.logs.kinds import Limits, classify, expects_high
from faultgraph_ingestion.wiring.logs.run_ends import Wiring
from faultgraph_ingestion.wiring.logs.statuses import meanings
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_rules.wiring.outcomes import worst
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import (
    ABOVE,
    BELOW,
    BLANK,
    CONTINUITY,
    EXACT,
    FAIL,
    INSULATION,
    ISOLATION,
    OPEN,
    PASS,
    UNDECIDED,
    VERDICT,
)

_STRICTER = {"min_ohms": np.fmax, "max_ohms": np.fmin}


@dataclass(frozen=True, eq=False)
class Rows:
    columns: Columns
    wiring: Wiring
    options: ReadOptions
    report: FileReport
    ends: pd.DataFrame
    statuses: pd.Series
    # The kind of test that each row names, and that the title over it names.
    tests: pd.Series
    sections: pd.Series
    # What each status says of its failure, such as SHORT.
    words: pd.Series

    def readings(self, ours: str, *, alone: bool) -> pd.DataFrame:
        """The readings of one measured column, `alone` in its table or beside the other kind."""
        columns, statuses, is_verdict = self._verdicts(ours, alone=alone)
        values = read_values(columns, ours)
        values["qualifier"] = values["qualifier"].mask(is_verdict, VERDICT)
        if ours == "insulation" or not alone:
            tests = pd.Series(
                INSULATION if ours == "insulation" else CONTINUITY, index=values.index
            )
        else:
            # A log titled "Continuity test" may still hold isolation checks, told by their limits.
            has_limits = (columns["min"] + columns["max"]).str.contains("(?i)[1-9]|open|ol|inf")
            tests = self.tests.mask((self.tests == "") & ~has_limits, self.sections)
            by_word = kinds_by_word(self.words, is_verdict, self.ends, self.wiring)
            tests = tests.mask((tests == "") & ~has_limits, by_word)
        limits = self._limit_values(ours, tests, alone=alone)
        high = expects_high(tests, limits, self.ends)
        shares_units = alone or (ours != "insulation" and columns.unit(ours) is None)
        resistances = Resistances(columns, ours, high, self.options, self.report, shares_units)

        readings = self.ends.assign(
            ohms=resistances.ohms(ours, values),
            qualifier=values["qualifier"],
            status=statuses,
            min_ohms=np.nan,
            max_ohms=np.nan,
            column=columns.headers[ours],
        )
        for bound, column, limit in limits:
            readings[bound] = _STRICTER[bound](readings[bound], resistances.limit(column, limit))
        for bound, column, rows in (
            # A range is that of a part, which a limit on wires doesn't hold for.
            ("max_ohms", "max_resistance", ~high & ~(readings["min_ohms"] > 0)),
            ("min_ohms", "min_insulation", high),
        ):
            if column in columns:
                own = read_node_limit(columns, column, self.options, self.report)
                readings[bound] = _STRICTER[bound](readings[bound], own.where(rows))
        readings = classify(readings, tests, columns, ours, self.wiring, self.report)
        readings = self._settle_words(readings, ours)
        retests = self._retests(readings, resistances, judge_values=alone or ours != "insulation")
        return readings.assign(retest=retests)

    def _verdicts(self, ours: str, *, alone: bool) -> tuple[Columns, pd.Series, pd.Series]:
        """The table and the statuses with any `PASS` moved out of the values, and which rows have
        a verdict alone.

        Where the tester gives the values that pass, a pass without one is a value that is missing.
        """
        columns, statuses, cells = self.columns, self.statuses, self.columns[ours]
        worded = {cell: keywords.VERDICTS.get(cell.lower(), "") for cell in cells.unique()}
        said = cells.map(worded).astype("str")
        is_blank = cells.str.lower().isin(MISSING)
        passed = statuses == PASS
        gives_values = (~is_blank & passed).any() or (not passed.any() and not is_blank.all())
        if columns.table.origins or (alone and not gives_values):
            is_verdict = is_blank & statuses.isin([PASS, FAIL])
        else:
            is_verdict = is_blank & (self.words != "") & alone & (self.words != OPEN)
        if (said != "").any():
            columns = columns.with_column(ours, cells.mask(said != "", ""))
            statuses = worst(statuses, said)
        return columns, statuses, is_verdict | (said != "")

    def _limit_values(self, ours: str, tests: pd.Series, *, alone: bool) -> Limits:
        columns = self.columns
        limits: Limits = []
        for column in ("min", "max", "limit"):
            if column not in columns:
                continue
            values = read_values(columns, column)
            qualifier = values["qualifier"]
            if not alone and column != "max":
                columns.refuse(
                    values["number"].fillna(0).ne(0) | (qualifier == OPEN),
                    column,
                    "{} could be the limit of either measured column; name the column "
                    "'max resistance' or 'min insulation'",
                )
            elif column == "limit":
                # Beside limits, a plain number is only what is expected.
                has_others = (columns["min"] + columns["max"]).str.contains("[0-9]")
                values = values.mask(has_others & (qualifier == EXACT))
                is_min = qualifier.isin([ABOVE, OPEN]) | (
                    (qualifier != BELOW) & tests.isin([INSULATION, ISOLATION])
                )
                is_max = ~is_min & (
                    (qualifier == BELOW) | (tests == CONTINUITY) | (ours == "resistance")
                )
                columns.refuse(
                    values["number"].notna() & ~is_min & ~is_max,
                    column,
                    "{} could be a lowest or a highest value",
                    Remedy("Name it as the highest", "column", "max=HEADER"),
                    Remedy("Or as the lowest", "column", "min=HEADER"),
                )
                limits += [
                    ("min_ohms", column, values.where(is_min)),
                    ("max_ohms", column, values.where(is_max)),
                ]
            elif alone or ours != "insulation":
                limits.append((f"{column}_ohms", column, values))
        return limits

    def _settle_words(self, readings: pd.DataFrame, ours: str) -> pd.DataFrame:
        qualifier, status = readings["qualifier"], readings["status"]
        continuity, shorted = readings["kind"] == CONTINUITY, qualifier == SHORTED
        self.columns.refuse(
            shorted & continuity,
            ours,
            "{} on a continuity test could be a sound wire or a short to another; give its "
            "resistance, or list the short as an isolation check of two pins",
        )
        # Dashes are a meter's over-range or a person's "not measured". Either way they fail a
        # continuity test, and they pass another only on the tester's word.
        dashes, unmeasured = qualifier == DASHES, status == UNDECIDED
        qualifier = qualifier.mask(dashes, BLANK).mask(
            dashes & (continuity | (status == PASS)), OPEN
        )
        return readings.assign(
            qualifier=qualifier.mask(shorted, EXACT).mask(unmeasured, BLANK),
            ohms=readings["ohms"].mask(shorted, 0.0).mask(unmeasured),
        )

    def _retests(
        self, readings: pd.DataFrame, resistances: Resistances, *, judge_values: bool
    ) -> pd.Series:
        """The second try's verdict, whether the file gives that or the value that was read."""
        cells = self.columns["retest"]
        verdicts = meanings(cells, "retest").replace(UNDECIDED, "")
        is_value = verdicts.isna() | (cells.str.lower() == OPEN)
        if not is_value.any() or not judge_values:
            return verdicts.mask(is_value, "")
        values = parse_values(cells.where(is_value, ""), self.columns.table)
        unread = values["qualifier"].isin([UNREADABLE, AMBIGUOUS])
        # A column of nothing but 0 and 1 is a count or a flag.
        unread |= is_value & cells[is_value].isin(["0", "1"]).all()
        self.columns.refuse(
            unread, "retest", "{} isn't a retest; expected pass, fail or a resistance"
        )
        again = readings.assign(
            ohms=resistances.ohms("retest", values), qualifier=values["qualifier"], status=""
        )
        results = self.wiring.results(again)
        return verdicts.mask(is_value, results.where(results.isin([PASS, FAIL]), ""))
