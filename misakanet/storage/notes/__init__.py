"""The notes that a user imports: finding them, and remembering what became of them."""
