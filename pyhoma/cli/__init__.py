"""The commands: parse, call, write. The only part that prints."""
