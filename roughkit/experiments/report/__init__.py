"""What a reader sees: claims, statistics, figures, tables and pages.

They know nothing of processes or parameters.
"""
