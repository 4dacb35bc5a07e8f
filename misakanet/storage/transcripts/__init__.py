"""Read the tool calls in the transcripts that agent hosts keep."""
