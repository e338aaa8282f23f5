"""From the pages to a printed book. `steps` calls the rest, and `proof` checks the result."""
