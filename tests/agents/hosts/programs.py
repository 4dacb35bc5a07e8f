"""How to start each real host on the scripted model, with its telemetry and update checks off."""

import json
import os
import subprocess
import sysconfig
import time

from tests.agents.hosts.scripted_model import scripted_model
from tests.support import misaka

FOLDER = os.environ.get("AGENT_HOSTS", "")
PROMPT = "Run the app."
CODEX_CONFIG = """\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
{more}
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
"""


class Program:
    """A host with misaka installed in it. `shell`, `tool` and `write` make the model's steps."""

    name = shell_tool = tool_prefix = ""
    write_call = ("write_file", "file_path", "content")
    has_transcripts = holds_turns = True

    def __init__(self, home, *scope, installs=True):
        self.home, self.project = home, home.parent / "project"
        self.prepare()
        if installs:
            misaka("install", self.name, *scope, cwd=self.project)

    def prepare(self):
        pass

    def save(self, name, data):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(json.dumps(data))

    def shell(self, command):
        return {"name": self.shell_tool, "input": {"command": command, "description": "Run it"}}

    def tool(self, name, **arguments):
        return {"name": self.tool_prefix + name, "input": arguments}

    def write(self, name, text):
        tool, path, content = self.write_call
        return {"name": tool, "input": {path: str(self.project / name), content: text}}

    def session(self, *steps):
        """Run the host once. Gives all that the model had been sent before each step."""
        with scripted_model(steps) as (url, requests):
            self.run(url)
        return [json.dumps(request, ensure_ascii=False) for request in requests]

    def start(self, *arguments, **env):
        path = os.pathsep.join((FOLDER, sysconfig.get_path("scripts"), os.environ["PATH"]))
        # Any other request meets a closed port on loopback, and never leaves the machine.
        closed = dict.fromkeys(("HTTPS_PROXY", "https_proxy"), "http://127.0.0.1:9")
        env |= closed | {"NO_PROXY": "127.0.0.1", "HOME": str(self.home), "PATH": path}
        env["SSH_AUTH_SOCK"] = str(self.home / "no agent")
        env["TMPDIR"] = str(self.home.parent / "scratch")
        os.makedirs(env["TMPDIR"], exist_ok=True)
        options = {"cwd": self.project, "stdin": subprocess.DEVNULL, "timeout": 300}
        subprocess.run([self.name, *arguments], env=env, check=True, **options)


class Claude(Program):
    name, shell_tool, tool_prefix = "claude", "Bash", "mcp__misaka__"
    write_call = ("Write", "file_path", "content")

    def prepare(self):
        self.save(".claude/settings.json", {"enabledMcpjsonServers": ["misaka"]})

    def start(self, *arguments, **env):
        env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        super().start(*arguments, MISAKA_HOME=os.environ["MISAKA_HOME"], **env)

    def run(self, url):
        tools = ("Bash", "Write", "Agent", self.tool_prefix.rstrip("_"))
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "stand-in"}
        self.start("-p", PROMPT, "--allowedTools", *tools, **env)


class Codex(Program):
    name, settings = "codex", ""

    def __init__(self, home):
        super().__init__(home)
        self.config = home / ".codex/config.toml"
        # Codex waits only for a required server, and this model takes no time to think.
        self.installed = self.config.read_text() + "required = true\n"

    def shell(self, command):
        return {"name": "exec_command", "input": {"cmd": command}}

    def tool(self, name, **arguments):
        return {"namespace": "mcp__misaka", "name": name, "input": arguments}

    def write(self, name, text):
        patch = f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch"
        return self.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")

    def run(self, url):
        self.config.write_text(CODEX_CONFIG.format(url=url, more=self.settings) + self.installed)
        # There is no person here to trust the hooks that this test has just installed.
        flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
        home = os.environ["MISAKA_HOME"]
        self.start("exec", *flags, "--sandbox", "workspace-write", PROMPT, MISAKA_HOME=home)


class CodexInJavaScript(Codex):
    """As most of its models work: they write a script that calls the shell."""

    settings = "features.code_mode = true"

    def shell(self, command):
        script = f"text((await tools.exec_command({json.dumps({'cmd': command})})).output)"
        return {"type": "custom_tool_call", "name": "exec", "input": script}


class OpenCode(Program):
    name, shell_tool, tool_prefix = "opencode", "bash", "misaka_"
    write_call = ("write", "filePath", "content")
    has_transcripts = holds_turns = False

    def run(self, url):
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": "stand-in"}}}
        config = {"model": "anthropic/claude-sonnet-4-5", "provider": provider, "share": "disabled"}
        features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in features}
        env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}
        self.start("run", PROMPT, **env)


class Copilot(Program):
    name, shell_tool, tool_prefix = "copilot", "bash", "misaka-"
    write_call = ("create", "path", "file_text")

    def prepare(self):
        self.save(".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def run(self, url):
        self.start(
            *("-p", PROMPT, "--allow-all-tools"),
            COPILOT_PROVIDER_BASE_URL=url,
            COPILOT_PROVIDER_TYPE="anthropic",
            COPILOT_MODEL="claude-sonnet-4.5",
            COPILOT_OFFLINE="true",
            COPILOT_AUTO_UPDATE="false",
        )


class Gemini(Program):
    name, shell_tool, tool_prefix = "gemini", "run_shell_command", "mcp_misaka_"
    login = "gemini-api-key"

    def prepare(self):
        settings = {
            "security": {"auth": {"selectedType": self.login}, "folderTrust": {"enabled": False}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "memory": {"enableManagedAutoMemory": False},
        }
        self.save(f".{self.name}/settings.json", settings)

    def run(self, url):
        env = {"GEMINI_API_KEY": "stand-in", "GOOGLE_GEMINI_BASE_URL": url}
        self.start("-p", PROMPT, "--yolo", "-m", "gemini-2.5-pro", **env)


class Qwen(Gemini):
    name, tool_prefix, login = "qwen", "mcp__misaka__", "openai"

    def tool(self, name, **arguments):
        """It offers a server's tools through one of its own."""
        given = {"name": self.tool_prefix + name, "arguments": arguments}
        return {"name": "tool_call", "input": given}

    def run(self, url):
        env = {"OPENAI_API_KEY": "stand-in", "OPENAI_BASE_URL": f"{url}/v1"}
        self.start("-p", PROMPT, "--yolo", OPENAI_MODEL="scripted", **env)


class Hermes(Program):
    name, shell_tool, tool_prefix = "hermes", "terminal", "mcp__misaka__"
    write_call = ("write_file", "path", "content")
    has_transcripts = holds_turns = False
    python_path = ""

    def prepare(self):
        # It has no switch for the update check, but skips one that was made within hours.
        self.save(".hermes/.update_check", {"ts": time.time(), "behind": 0, "ver": "0.19.0"})
        (self.home / ".hermes/config.yaml").write_text(
            "model: {provider: custom, default: scripted, context_length: 200000}\n"
            "# The model takes no time to think.\nmcp_discovery_timeout: 60\n"
            "security: {tirith_enabled: false, allow_lazy_installs: false}\n"
            "lsp: {enabled: false}\nmodel_catalog: {enabled: false}\n"
            "agent: {verify_on_stop: false}\nskills: {creation_nudge_interval: 0}\n"
        )

    def run(self, url):
        env = {"CUSTOM_BASE_URL": f"{url}/v1", "PYTHONPATH": self.python_path}
        self.start("chat", "--quiet", "--yolo", "-q", PROMPT, **env)
