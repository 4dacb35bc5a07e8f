"""What the larger reads show: a case's comparison and a lesson's history."""
