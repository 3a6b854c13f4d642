"""The kinds of part that a design may hold besides wires."""

TERMINAL_BLOCK, BUS_BAR, GROUND_STUD, SHIELD = "terminal block", "bus bar", "ground", "shield"
BREAKER, FUSE, MATE = "breaker", "fuse", "mate"
# A switch or a relay's contact, in its resting state.
CLOSED_CONTACT, OPEN_CONTACT = "closed contact", "open contact"
RESISTOR, COIL, LAMP, DIODE_PART = "resistor", "coil", "lamp", "diode"
# A test program's range between two pins. It says what they read, and not what lies between.
STATED_RANGE = "stated range"

# These join all their pins, unless a row names two.
JOINING_ALL = (TERMINAL_BLOCK, BUS_BAR, GROUND_STUD, SHIELD)
SWITCHING = (BREAKER, FUSE, MATE, CLOSED_CONTACT)
ZERO_OHM = (*JOINING_ALL, *SWITCHING)
RESISTIVE = (RESISTOR, COIL, LAMP)
VALUED = (*RESISTIVE, DIODE_PART, STATED_RANGE)

# What a part becomes while it is pulled or worked.
WHEN_OPERATED = {
    BREAKER: OPEN_CONTACT,
    FUSE: OPEN_CONTACT,
    CLOSED_CONTACT: OPEN_CONTACT,
    OPEN_CONTACT: CLOSED_CONTACT,
}

# Where a design gives none: a resistance's share either way, and a diode's drop in volts.
DEFAULT_TOLERANCE = 0.1
DEFAULT_DROP, DEFAULT_DROP_TOLERANCE = 0.55, 0.35

COPPER, ALUMINIUM, COPPER_ALLOY, CLAD_ALUMINIUM = (
    "copper",
    "aluminium",
    "copper alloy",
    "copper-clad aluminium",
)
# At 20 °C, in Ω mm²/m. A wire of no stated material is copper, and one of another has no value.
RESISTIVITY = {COPPER: 0.01724, ALUMINIUM: 0.0282, COPPER_ALLOY: 0.0203, CLAD_ALUMINIUM: 0.0268}
