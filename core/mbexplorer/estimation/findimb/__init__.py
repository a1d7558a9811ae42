"""Effects from a trial and observational rows together: FindIMB, and graded borrowing."""
