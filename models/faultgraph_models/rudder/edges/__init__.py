"""From moments to correlation edges and meta-paths: reduce, align, test."""
