"""The kit's speed, as ratios to its peers in the same run."""
