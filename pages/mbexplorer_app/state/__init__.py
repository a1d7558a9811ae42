"""A user's model and history, their copy in the browser, and the cache of results."""
