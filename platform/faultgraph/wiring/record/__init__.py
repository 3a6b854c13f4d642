"""An airframe's record: its entries, its verdict and its report."""
