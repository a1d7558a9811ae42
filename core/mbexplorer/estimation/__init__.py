"""Effects from tables: `findimb` needs a trial, and `observational` needs a graph."""
