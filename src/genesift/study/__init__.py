"""Which steps a study runs, in what order, and which finished ones it can reuse."""
