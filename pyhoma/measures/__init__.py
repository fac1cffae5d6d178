"""How well scores predict: metrics, their intervals, and curves."""
