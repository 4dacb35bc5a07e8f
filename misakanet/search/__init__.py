"""Finding lessons: text analysis, engines and ranking."""
