"""One file for each way to estimate P(Y | do(X), V) from a study. `catalog.py` lists them."""
