"""The experiments behind the notebooks. Each module has the name of its notebook."""
