"""The controls that several pages use, and the settings that they are bound to."""
