"""What would make any study's answer false. Each guard judges values, and never a name."""
