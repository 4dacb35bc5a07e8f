// Written by `misaka install`, which replaces this file. It passes OpenCode's events to misaka.
import { execFile } from "node:child_process"

const LAUNCHER = {}
const TIMEOUT_MS = 10000
const TOOLS = { bash: "Bash", shell: "Bash", edit: "Edit", write: "Write", apply_patch: "apply_patch" }

// Gives the text for the agent. Whatever goes wrong here, the agent's work must go on.
function ask(event) {
  return new Promise((resolve) => {
    const [program, ...args] = LAUNCHER.command
    const options = { env: { ...process.env, ...LAUNCHER.env }, timeout: TIMEOUT_MS, windowsHide: true }
    const child = execFile(program, args, options, (_error, stdout) => resolve(stdout))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(event))
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext)
    .catch(() => "")
}

export const Misaka = async ({ directory }) => {
  const parents = new Map()
  const started = new Set()
  const compacted = new Set()

  function send(session, event) {
    const parent = parents.get(session)
    const names = parent ? { session_id: parent, agent_id: session } : { session_id: session }
    return ask({ ...names, cwd: directory, ...event })
  }

  function briefing(session) {
    const source = compacted.delete(session) ? "compact" : "startup"
    if (source === "startup" && started.has(session)) return ""
    started.add(session)
    return send(session, { hook_event_name: "SessionStart", source })
  }

  return {
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {}
      if (event.type === "session.created" && info?.parentID) parents.set(info.id, info.parentID)
      if (event.type === "session.compacted") compacted.add(sessionID)
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const last = parts.at(-1)
      const text = last && (await briefing(sessionID))
      if (!text) return
      const { id, messageID } = last
      parts.push({ id: `${id}m`, messageID, sessionID, type: "text", text, synthetic: true })
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!Object.hasOwn(TOOLS, tool) || typeof result?.output !== "string") return
      const exit = result.metadata?.exit
      const texts = [await briefing(sessionID)]
      texts.push(
        await send(sessionID, {
          hook_event_name: "PostToolUse",
          tool_name: TOOLS[tool],
          tool_use_id: callID,
          tool_input: { command: args?.command ?? args?.patchText, file_path: args?.filePath },
          // A command that was aborted or timed out has no exit code.
          tool_response: { output: result.output, exit_code: exit, interrupted: exit === null },
        }),
      )
      result.output = [result.output, ...texts.filter(Boolean)].join("\n\n")
    },
  }
}
