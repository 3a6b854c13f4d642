"""What designs and logs share: columns, pins, values and units."""
