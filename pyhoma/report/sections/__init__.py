"""What each study's page says, section by section."""
