"""The plain classifiers, and the blend that joins them with the network."""
