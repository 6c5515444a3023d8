"""Files in and out. Every reader takes its text from `source` and its cells from `table`."""
