"""Install the last commit as strangers would, and use it. Needs only the standard library."""
