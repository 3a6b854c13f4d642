"""Training TN-GTN, and scoring what it leads to. Only this package needs torch."""
