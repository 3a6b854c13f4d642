"""What a test node can be diagnosed as."""

SUCCESS = "Success"
INCONCLUSIVE = "Inconclusive"
TESTER_CONNECTION = "Fault1"
SWAPPED_PLUGS = "Fault2"
CROSSED_PINS = "Fault3"
DAMAGED_WIRE = "Fault4"
# Follows from a failed isolation check by rule; no model predicts it.
SHORT = "Short"
# What a check can find instead of a cause.
NO_FAULT_FOUND = "NoFaultFound"
# Two more causes that only a person can give. The harness was sound, or not yet whole.
WRONG_DRAWING, NOT_FITTED = "WrongDrawing", "NotFitted"
# The cause of a failed reading that no finding explains. It is real until one does.
UNDIAGNOSED = "Undiagnosed"

PSEUDO_FAULTS = (TESTER_CONNECTION, SWAPPED_PLUGS)
REAL_FAULTS = (CROSSED_PINS, DAMAGED_WIRE, SHORT)
OTHER_CAUSES = (NO_FAULT_FOUND, WRONG_DRAWING, NOT_FITTED)
FAULTS = (TESTER_CONNECTION, SWAPPED_PLUGS, CROSSED_PINS, DAMAGED_WIRE)
LABELS = (SUCCESS, *FAULTS)

PLAIN_NAMES = {
    SUCCESS: "passed",
    TESTER_CONNECTION: "tester connection",
    SWAPPED_PLUGS: "swapped plugs",
    CROSSED_PINS: "crossed pins",
    DAMAGED_WIRE: "damaged wire",
    SHORT: "short circuit",
    INCONCLUSIVE: "inconclusive",
    NO_FAULT_FOUND: "no fault found",
    WRONG_DRAWING: "wrong drawing",
    NOT_FITTED: "not fitted",
    UNDIAGNOSED: "not diagnosed",
}

# Okabe and Ito's colour-blind-safe palette: cool for pseudo-faults, warm for real ones.
COLOURS = {
    SUCCESS: "#009E73",
    TESTER_CONNECTION: "#56B4E9",
    SWAPPED_PLUGS: "#0072B2",
    CROSSED_PINS: "#E69F00",
    DAMAGED_WIRE: "#D55E00",
    SHORT: "#CC79A7",
    INCONCLUSIVE: "#999999",
    NO_FAULT_FOUND: "#444444",
    WRONG_DRAWING: "#444444",
    NOT_FITTED: "#444444",
    UNDIAGNOSED: "#7A1C12",
}
