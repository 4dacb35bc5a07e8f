"""`from hermes_hub import HermesHub`. Run as a file, it is `misaka hub run`."""

import sys

from misakanet.hub.hermes import HermesHub

__all__ = ["HermesHub"]

if __name__ == "__main__":
    from misakanet.cli.commands import cli, run

    run(cli, "misaka", ["hub", "run", *sys.argv[1:]])
