"""HeteroData in; probabilities, associations and findings out."""
