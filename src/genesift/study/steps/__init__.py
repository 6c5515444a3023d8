"""A module per method: each gathers a method's inputs from a study and calls it."""
