"""The server's side: its routes, the life of sessions, and the pool of workers."""
