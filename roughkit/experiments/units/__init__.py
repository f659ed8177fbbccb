"""Units of work: sweeps, workers, the cache, methods and folds. Nothing of notebooks or pages."""
