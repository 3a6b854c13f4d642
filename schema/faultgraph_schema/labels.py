"""Every node label of the graph. A rig's subsystems add their own names to these."""

SHARED = frozenset({"Faultgraph", "Claim", "Model", "ModelSeries", "Store", "Weights"})
WIRING = frozenset(
    {
        "Aircraft",
        "Airframe",
        "Confirmation",
        "Diagnosis",
        "Equipment",
        "Finding",
        "MetaPath",
        "Plug",
        "Revision",
        "TestNode",
        "TestRun",
        "Wire",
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
