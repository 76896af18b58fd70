"""What all campaigns share: workers, checkpoints, statistics and the decision rule."""
