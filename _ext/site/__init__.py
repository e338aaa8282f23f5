"""What the site adds to its theme. Import it as `_ext.site`: Python has a `site` of its own."""
