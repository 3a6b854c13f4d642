"""TN-GTN, and the findings that follow from its diagnoses."""
