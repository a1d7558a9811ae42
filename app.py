"""Markov Boundary Explorer. Start it with `streamlit run app.py`."""

import sys
from pathlib import Path

import streamlit as st

# These two folders hold the packages, so a clone runs without being installed.
SOURCES = [Path(__file__).resolve().with_name(name) for name in ("core", "pages")]
sys.path[:0] = [str(path) for path in SOURCES if path.is_dir() and str(path) not in sys.path]

from mbexplorer_app.startup import extensions, main  # noqa: E402

# Streamlit imports this file to find the server, and then runs it as a script for each page.
if __name__ == "__main__":
    main()
else:
    app = st.App(__file__, **extensions())
