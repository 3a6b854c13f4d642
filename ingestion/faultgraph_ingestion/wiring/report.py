"""How files were read, and what in them was not."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from faultgraph_schema.errors import Remedy, with_remedies

Naming = Callable[[Remedy], str]


@dataclass(frozen=True)
class Advice:
    """A warning, with the setting that would answer it."""

    warning: str
    remedy: Remedy


def _worded(warnings: Iterable[str | Advice], name: Naming) -> list[str]:
    return [
        text if isinstance(text, str) else with_remedies(text.warning, [text.remedy], name)
        for text in warnings
    ]


@dataclass
class FileReport:
    file: str
    # Such as "from-to wire list". Empty for a file that wasn't read.
    form: str = ""
    # Our column name -> the file's header.
    columns: dict[str, str] = field(default_factory=dict)
    unused_columns: list[str] = field(default_factory=list)
    # The file's header -> the units in which its values were read.
    units: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str | Advice] = field(default_factory=list)

    def count(self, what: str, more: int = 1) -> None:
        if more:
            self.counts[what] = self.counts.get(what, 0) + more

    def lines(self, name: Naming = Remedy.as_option) -> list[str]:
        body = [
            f"'{theirs}' is read as {ours}" + (f", in {unit}" if unit else "")
            for ours, theirs in self.columns.items()
            for unit in [self.units.get(theirs)]
        ]
        if self.unused_columns:
            body.append(f"columns not used: {', '.join(self.unused_columns)}")
        if self.counts:
            body.append(_in_words(self.counts))
        body += [*self.notes, *_worded(self.warnings, name)]
        return [f"{self.file}: {self.form or 'not read'}", *(f"  {line}" for line in body)]


@dataclass
class ReadReport:
    files: list[FileReport] = field(default_factory=list)
    # What the files come to together.
    counts: dict[str, int] = field(default_factory=dict)
    overall_warnings: list[str | Advice] = field(default_factory=list)

    def add(self, file: str, form: str = "") -> FileReport:
        self.files.append(FileReport(file, form))
        return self.files[-1]

    def total(self, what: str) -> int:
        return sum(file.counts.get(what, 0) for file in self.files)

    def lines(self, name: Naming = Remedy.as_option) -> list[str]:
        """Everything, for a dry run."""
        by_file = [line for file in self.files for line in file.lines(name)]
        overall = _worded(self.overall_warnings, name)
        return [*by_file, f"In all: {_in_words(self.counts)}", *overall]

    def warnings(self, name: Naming = Remedy.as_option) -> list[str]:
        """What a user must hear on every load."""
        by_file = [
            f"{file.file}: {text}" for file in self.files for text in _worded(file.warnings, name)
        ]
        return by_file + _worded(self.overall_warnings, name)


def _in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{what}: {count:,}" for what, count in counts.items())
