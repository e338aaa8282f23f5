"""An analysis in words, in a figure and on a page. Nothing here changes a number."""
