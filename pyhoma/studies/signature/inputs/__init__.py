"""From the user's tables to each cohort's checked numbers."""
