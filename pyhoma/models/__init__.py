"""Arrays in, arrays out, and the scikit-learn estimator over each."""
