"""Every node label of the graph. A rig's subsystems add their own names to these."""

SHARED = frozenset({"Faultgraph", "Claim", "Model", "ModelSeries", "Store", "Weights"})
WIRING = frozenset(
    {
        "Aircraft",
        "Airframe",
        "Association",
        "Change",
        "Confirmation",
        "Diagnosis",
        "Equipment",
        "Fault",
        "Finding",
        "Fleet",
        "MetaPath",
        "Part",
        "Pattern",
        "Plug",
        "ReplacedRun",
        "Revision",
        "Sample",
        "TestNode",
        "TestRun",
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
        "Subsystem",
        "Window",
    }
)
LABELS = SHARED | WIRING | RUDDER
