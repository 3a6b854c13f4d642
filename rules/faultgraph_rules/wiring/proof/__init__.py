"""What a design requires, and what readings show. No time, fault or person comes in here."""
