"""The Sphinx extensions that build the book. `_config.yml` lists them."""
