"""Run the command line as `python -m misakanet`."""

from misakanet.cli.main import main

main()
