"""Running the chapters, and repeating only the work that a change has made stale."""
