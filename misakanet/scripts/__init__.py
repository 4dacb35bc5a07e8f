"""The commands of the original Agent-Medici."""
