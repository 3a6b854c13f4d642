"""The choices that a user has in training."""

from dataclasses import dataclass

from faultgraph_schema.errors import FaultgraphError

BLEND, HGANN, LDA, QDA, TREES = "blend", "hgann", "lda", "qda", "trees"
MEMBERS = (HGANN, LDA, QDA, TREES)
MODELS = (BLEND, *MEMBERS)
# The paper's m₁ (distance) and m₂ (Pearson).
PAPER_THRESHOLDS = (0.63, 0.58)
FALSE_ALARMS = 0.05
# A moment's links within its window are the bits of one 64-bit word.
MAX_WINDOW = 64


@dataclass(frozen=True)
class Settings:
    model: str = BLEND
    seed: int = 0
    # None chooses them from the training runs.
    thresholds: tuple[float, float] | None = None
    window: int | None = None
    # The share of healthy runs that may be marked.
    false_alarms: float = FALSE_ALARMS

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise FaultgraphError(f"The model is one of {', '.join(MODELS)}, not '{self.model}'.")
        if not 0.0001 <= self.false_alarms <= 0.5:
            raise FaultgraphError(
                "The rate of false alarms lies from 0.01% to 50%, or 0.0001 to 0.5."
            )
        if not 0 <= self.seed < 2**31 - 100:
            raise FaultgraphError("The seed is a whole number from 0 to two billion.")
        if self.window is not None and not 1 <= self.window <= MAX_WINDOW:
            raise FaultgraphError(f"The window holds from 1 to {MAX_WINDOW} moments.")
        if self.thresholds and not (0 <= self.thresholds[0] <= 1 and 0 <= self.thresholds[1] <= 2):
            raise FaultgraphError(
                "The distance threshold lies from 0 to 1, and the Pearson threshold from 0 to 2."
            )

    @property
    def members(self) -> tuple[str, ...]:
        return MEMBERS if self.model == BLEND else (self.model,)
