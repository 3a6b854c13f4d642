"""What keeps going wrong across the airframes of one design, and what is about to."""
