"""Graded borrowing: the observational rows count for as much as their agreement with the trial."""
