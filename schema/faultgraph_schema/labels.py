"""Every node label of the graph. A rig's subsystems add their own names to these."""

SHARED = frozenset({"Faultgraph", "Claim", "Model", "ModelSeries", "Settings", "Store", "Weights"})
WIRING = frozenset(
    {
        "Aircraft",
        "Airframe",
        "Association",
        "Bundle",
        "Change",
        "Confirmation",
        "Diagnosis",
        "Disposition",
        "Equipment",
        "Fact",
        "Fault",
        "Finding",
        "Fleet",
        "MetaPath",
        "Packed",
        "Part",
        "Pattern",
        "Plug",
        "Receipt",
        "ReplacedRun",
        "Revision",
        "Sample",
        "TestNode",
        "TestRun",
        "UnreadLog",
        "WatchedLog",
        "Wire",
        "Withdrawal",
    }
)
RUDDER = frozenset(
    {
        "Moment",
        "Rig",
        "RigConfirmation",
        "RigDiagnosis",
        "RigParameter",
        "RigRun",
        "RigSubsystem",
        "RigUnit",
        "Subsystem",
        "Window",
    }
)
LABELS = SHARED | WIRING | RUDDER
