"""The work behind the larger reads: comparing a case, a lesson's history, checking files."""
