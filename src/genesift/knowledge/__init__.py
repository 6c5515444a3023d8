"""What is known about genes before the experiment: their names, their species, and named resources."""
