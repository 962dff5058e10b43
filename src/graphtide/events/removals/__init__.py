"""Links that end: the hazard of a live link's removal."""
