"""All that decides pass, owed and clear, as pure functions of plain values."""
