"""`estimate`: an average effect from a graph and one table."""
