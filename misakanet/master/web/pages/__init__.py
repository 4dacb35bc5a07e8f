"""The review page's routes, a file for each job."""
