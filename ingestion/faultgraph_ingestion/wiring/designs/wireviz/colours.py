"""The order of a cable's colours under each code that WireViz names."""

_DIN_47100 = """
    WH BN GN YE GY PK BU RD BK VT GYPK RDBU WHGN BNGN WHYE YEBN WHGY GYBN WHPK PKBN WHBU BNBU
    WHRD BNRD WHBK BNBK GYGN YEGY PKGN YEPK GNBU YEBU GNRD YERD GNBK YEBK GYBU PKBU GYRD PKRD
    GYBK PKBK BUBK RDBK
"""
# The 25-pair code gives each pair one colour of each five.
_PAIRS = [
    (group, pair)
    for group in ("WH", "RD", "BK", "YE", "VT")
    for pair in ("BU", "OG", "GN", "BN", "SL")
]
_T568A = ["WHGN", "GN", "WHOG", "BU", "WHBU", "OG", "WHBN", "BN"]

COLOUR_CODES = {
    # Past 44 cores the colours have a third ring, and such wires must be named by their numbers.
    "DIN": _DIN_47100.split() + [""] * 16,
    "IEC": ["BN", "RD", "OG", "YE", "GN", "BU", "VT", "GY", "WH", "BK"],
    "BW": ["BK", "WH"],
    "TEL": [colour for group, pair in _PAIRS for colour in (pair + group, group + pair)],
    "TELALT": [
        colour
        for group, pair in _PAIRS
        for colour in (group + pair, pair + group * (group != "WH"))
    ],
    "T568A": _T568A,
    "T568B": [_T568A[position] for position in (2, 5, 0, 3, 4, 1, 6, 7)],
}
