"""Windows builds of Python and git, under Wine. `.ci/windows` installs them."""

import inspect
import json
import os
import subprocess
import textwrap

from tests.support import PROJECT

TOOLS = PROJECT / ".tools/windows"
PYTHON = TOOLS / "python/python.exe"


def on_drive(path):
    """Wine shows this machine's files as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def wine_settings():
    return {
        "WINEPREFIX": str(TOOLS / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        "WINEPATH": f"{on_drive(TOOLS / 'git')};{on_drive(PYTHON.parent)}",
        "LC_ALL": "C.UTF-8",
    }


class Windows:
    """A Windows machine with a home of its own. Its git has the defaults of Git for Windows."""

    def __init__(self, home):
        home.mkdir()
        # Git's side band hangs over git:// on Windows.
        (home / ".gitconfig").write_text("[core]\nautocrlf = true\n[sendpack]\nsideband = false\n")
        self.home = home
        self.env = os.environ | wine_settings()
        self.env |= {
            "GIT_CONFIG_GLOBAL": on_drive(home / ".gitconfig"),
            "MISAKA_HOME": on_drive(home / "misaka"),
            "MISAKANET_NODE_ID": "pc",
            "PYTHONPATH": on_drive(PROJECT),
        }

    def start(self, *words, **options):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(["wine", *map(str, words)], env=self.env, **streams | options)

    def run(self, *words, stdin=b"", expect=0):
        """Gives stdout. Stderr is in `said`."""
        with self.start(*words) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        self.said = err.decode("utf-8", "replace")
        assert process.returncode == expect, f"{out}\n{self.said}"
        return out.decode()

    def misaka(self, *words, **options):
        return self.run(PYTHON, "-m", "misakanet", *words, **options)

    def program(self, folder, name, entry):
        """An .exe that calls `module:function`, as pip makes one."""

        def make(folder, specification):
            from distlib.scripts import ScriptMaker

            maker = ScriptMaker(None, folder)
            maker.variants = {""}
            return maker.make(specification)[0]

        return self.call(make, on_drive(folder), f"{name} = {entry}")

    def call(self, function, *arguments):
        """Run a function there. It imports what it needs, and takes and gives only JSON's types."""
        source = textwrap.dedent(inspect.getsource(function))
        call = f"{function.__name__}(*json.loads(sys.stdin.read()))"
        script = self.home / f"{function.__name__}.py"
        script.write_text(f"import json, sys\n{source}\nprint(json.dumps({call}))", "utf-8")
        return json.loads(self.run(PYTHON, on_drive(script), stdin=json.dumps(arguments).encode()))
