"""The likeliest set of faults whose circuit reproduces a log. Plain values in and out."""
