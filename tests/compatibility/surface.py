"""The public surface, as sorted lines. `python -m tests.compatibility.surface` pins what is new."""

import asyncio
import inspect
import json
import os
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

import click
from click.testing import CliRunner

import misakanet.node
from docs.generate_cli import contexts
from misakanet import Node
from misakanet.agents.hook.lookup import on_failure
from misakanet.cli.main import cli
from misakanet.config.keys import DEFAULTS
from tests.agents.support import Agent
from tests.support import PROJECT, Swarm

PINNED = Path(__file__).with_name("surface.txt")
FORMAT_1 = PROJECT / "tests/fixtures/format-1"
PYTHON_API = {
    "hermes_hub": ["HermesHub"],
    "misakanet": ["Node", "MisakaError"],
    "misakanet.config": ["Config"],
    "misakanet.doctor": ["diagnose"],
    "misakanet.errors": [
        "Ambiguous",
        "CaseClosed",
        "Forbidden",
        "InvalidInput",
        "MisakaError",
        "MissingExtra",
        "NotFound",
        "StaleLesson",
        "StaleVerdict",
    ],
    "misakanet.fixes.fix": ["Fix"],
    "misakanet.master.token_manager": ["TokenManager"],
    "misakanet.model.case": ["Case", "Version"],
    "misakanet.model.lesson": ["Lesson", "LessonInfo"],
    "misakanet.model.standing": ["Standing"],
    "misakanet.node": [name for name in misakanet.node.__all__ if name != "Node"],
    "misakanet.node.overview": ["Member", "Useful"],
    "misakanet.node.views.gains": ["Gain"],
    "misakanet.node.views.survey": ["Entry", "Flag"],
    "misakanet.node.stats": ["Contributor", "Doubt", "Reuse"],
    "misakanet.orchestrator.arbitration_queue": ["ArbitrationQueue"],
    "misakanet.orchestrator.confidence": ["ConfidenceModel", "Trust"],
    "misakanet.orchestrator.skill_indexer": ["SkillIndexer"],
    "misakanet.orchestrator.strategies": ["Decision"],
    "misakanet.orchestrator.subscription": ["SubscriptionManager"],
    "misakanet.search.engine": ["Engine", "Filters", "Match"],
    "misakanet.storage.git.gate": ["Held"],
    "misakanet.storage.knowledge_graph": ["KnowledgeGraph"],
    "misakanet.sync.sync_scheduler": ["SyncScheduler"],
}
ATTRIBUTES = ("root", "name", "config")
# Run in this order on a copy of the fixture. CASE is its first open case.
JSON_COMMANDS = """
init | status | list | search keepalive | show upstream-connections-reset | doctor | stats
search KeyError:keepalive
add -t Proxy keepalive | edit proxy --content Text | history proxy | retire proxy | restore proxy
import NOTES | confirm pin-dependencies | flag allow-ranges --reason stale | sync
dispute proxy pin-dependencies | cases | cases show CASE | resolve CASE v1 | cases reopen CASE
skill submit MANIFEST | skill list | skill show pdf/read | skill remove pdf/read
graph stats | graph related ops/deploy | graph link proxy ops/deploy --type related
subscribe network | inbox | unsubscribe network | feedback ops/deploy success Fine
hub status | hub token issue | hub token list | hub audit | install claude --dry-run
uninstall claude --dry-run | gaps --all | fixes --all | fixes show FIX | add --fix FIX
learn | fixes forget FIX | follow PUBLIC --name public | stores | unfollow public
add -t Mine Text --private | publish mine | mute other | unmute other | undo --by pin --since 1d
overview | keep allow-ranges
"""
_VARYING_KEYS = ("header", "node_types", "edge_types", "details")


def commands():
    for context in contexts():
        name = " ".join(context.command_path.split(" [")[0].split())
        yield f"command {name}"
        arguments = [p for p in context.command.params if isinstance(p, click.Argument)]
        for position, _ in enumerate(arguments):
            yield f"command {name} argument {position}"
        for param in context.command.params:
            label = param.name if param in arguments else param.opts[-1]
            for flag in () if param in arguments else (*param.opts, *param.secondary_opts):
                yield f"command {name} {flag}{'' if param.is_flag else ' VALUE'}"
            for choice in getattr(param.type, "choices", ()):
                yield f"command {name} {label}={choice}"


def json_fields(folder):
    root = shutil.copytree(FORMAT_1, folder / "repo")
    (folder / "note.md").write_text("# A note\n\nText.\n")
    (folder / "skills.json").write_text('{"skills": [{"id": "new"}, {}]}')
    names = {"NOTES": folder / "note.md", "MANIFEST": folder / "skills.json"}
    names["CASE"] = Node(root).cases()[0].id
    names["PUBLIC"] = shutil.copytree(FORMAT_1, folder / "public")
    names |= {"URL": Swarm(folder / "swarm").remote, "PATH": folder / "joined"}

    on_failure(Node(root), "session", "zld", "error: linker `zld` exploded")
    names["FIX"] = Agent(Node(root)).fixes().node.fixes(include_all=True)[0].id
    for line in [*JSON_COMMANDS.strip().replace("\n", "|").split("|"), "join URL PATH"]:
        words = [str(names.get(word, word)) for word in line.split()]
        done = CliRunner().invoke(cli, ["--repo", str(root), "--node", "pin", *words, "--json"])
        assert done.exit_code == 0, (line, done.output, done.exception)
        yield from _paths(json.loads(done.stdout), f"json {line.strip()}: ")


def _paths(value, prefix):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, f"{prefix}[]")
    elif isinstance(value, dict) and not prefix.endswith(_VARYING_KEYS):
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from _paths(item, f"{prefix}.{key}")


def routes_and_tools(folder):
    from hermes_hub import HermesHub
    from misakanet.agents.mcp.server import build_server
    from misakanet.hub.service import HubService
    from misakanet.master.master_api import create_app
    from misakanet.master.site import Site

    service = HubService(HermesHub(node=Node.init(folder / "hub")))
    try:
        schema = create_app(Site(service)).openapi()
    finally:
        service.stop()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield f"route {method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                yield f"route {method.upper()} {path} {parameter['name']}"
    for name, model in schema["components"]["schemas"].items():
        yield from (f"body {name}.{field}" for field in model.get("properties", ()))
    for tool in asyncio.run(build_server(None, None).list_tools()):
        yield f"tool {tool.name}"
        yield from (f"tool {tool.name}({name})" for name in tool.input_schema.get("properties", ()))
        yield from (
            f"tool {tool.name} -> {name}"
            for name in (tool.output_schema or {}).get("properties", ())
        )


def python_api(folder):
    node = Node(folder)
    yield from (f"python misakanet.Node.{name}" for name in ATTRIBUTES if hasattr(node, name))
    for module, names in PYTHON_API.items():
        for name in names:
            kind = getattr(import_module(module), name)
            if inspect.isfunction(kind):
                yield from _signature(f"python {module}.{name}", kind)
                continue
            if issubclass(kind, tuple):
                # One line, so that adding a field takes a released line away.
                yield f"tuple {module}.{name}: {', '.join(kind._fields)}"
            if issubclass(kind, Exception):
                yield from (f"error {name} is {base.__name__}" for base in kind.__mro__[1:-2])
            members = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
            members -= {*dir(tuple), *dir(Exception)}
            yield f"python {module}.{name}"
            for member in (*(each for each in members if not each.startswith("_")), "__init__"):
                yield from _signature(
                    f"python {module}.{name}.{member}", getattr(kind, member, None)
                )


def _signature(label, function):
    yield label
    if inspect.isfunction(function) or inspect.ismethod(function):
        parameters = [
            p for p in inspect.signature(function).parameters.values() if p.name != "self"
        ]
        for position, each in enumerate(parameters):
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                place = "keyword" if each.kind == each.KEYWORD_ONLY else position
                need = " required" if each.default is each.empty else ""
                yield f"{label}({each.name}) {place}{need}"


def surface(folder):
    config = (f"config {key}" for key in DEFAULTS)
    return {
        *commands(),
        *json_fields(folder),
        *routes_and_tools(folder),
        *python_api(folder),
        *config,
    }


def pinned():
    return set(PINNED.read_text("utf-8").splitlines())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        for variable in [each for each in os.environ if each.startswith("MISAKA")]:
            del os.environ[variable]
        os.environ.update(HOME=temporary, MISAKA_HOME=f"{temporary}/misaka")
        os.chdir(temporary)
        lines = surface(Path(temporary)) | (pinned() if PINNED.exists() else set())
    PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8", newline="\n")
