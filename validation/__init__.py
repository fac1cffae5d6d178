"""pyhoma's results beside those of independent R scripts."""
