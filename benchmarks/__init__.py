"""Speed beside the peers (`python -m benchmarks.speed`) and truth on noise (`python -m benchmarks.verify`)."""
