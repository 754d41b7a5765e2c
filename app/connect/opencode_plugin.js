// Written by `lockleaf connect opencode --hook`, which replaces any change made here.
import { execFile } from "node:child_process"

const COMMAND = []
const FILE_TOOLS = /^$/
const PATIENCE_MS = 10000

// The hook's reply, in Claude Code's format. Any failure is an empty one.
const run = (event) =>
  new Promise((resolve) => {
    const options = { timeout: PATIENCE_MS, killSignal: "SIGKILL" }
    const child = execFile(COMMAND[0], COMMAND.slice(1), options, (_, printed) => resolve(printed))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(event))
  })
    .then((printed) => JSON.parse(printed) ?? {})
    .catch(() => ({}))

// OpenCode fails the request if a handler throws.
const harmless = (handler) => (input, output) => handler(input, output).catch(() => {})

export const Lockleaf = async ({ client, directory }) => {
  const subagents = new Map()
  const briefings = new Map()

  const ask = async (id, name, fields) => {
    const who = subagents.get(id) ?? { session_id: id }
    const reply = await run({ hook_event_name: name, cwd: directory, ...who, ...fields })
    if (reply.systemMessage) {
      const toast = async () => client.tui.showToast({ body: { message: reply.systemMessage, variant: "info" } })
      toast().catch(() => {})
    }
    return reply.hookSpecificOutput?.additionalContext ?? ""
  }

  // Asked for once, since a system message that changes spoils the provider's prompt cache.
  // OpenCode doesn't store that message, so a resumed session needs it whole too.
  const briefing = (id) => {
    if (!briefings.has(id)) {
      briefings.set(id, ask(id, subagents.has(id) ? "SubagentStart" : "SessionStart", { source: "startup" }))
    }
    return briefings.get(id)
  }

  return {
    event: harmless(async ({ event: { type, properties } }) => {
      if (type === "session.created") {
        const { id, parentID, agent } = properties.info
        const session_id = subagents.get(parentID)?.session_id ?? parentID
        if (parentID) subagents.set(id, { session_id, agent_id: id, agent_type: agent ?? "general" })
      } else if (type === "session.compacted" && !subagents.has(properties.sessionID)) {
        const before = briefings.get(properties.sessionID)
        const anew = ask(properties.sessionID, "SessionStart", { source: "compact" })
        briefings.set(properties.sessionID, anew.then((text) => text || before))
      }
    }),

    "experimental.chat.system.transform": harmless(async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(sessionID))
      // Some back ends refuse a second system message.
      if (text) system.push([system.pop(), text].filter(Boolean).join("\n\n"))
    }),

    "chat.message": harmless(async ({ sessionID }, { message, parts }) => {
      // First, so that the prompt isn't given what the briefing holds.
      await briefing(sessionID)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length || subagents.has(sessionID)) return
      const text = await ask(sessionID, "UserPromptSubmit", { prompt: typed.map((part) => part.text).join("\n") })
      const id = `${parts.at(-1).id}-lockleaf`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    }),

    "tool.execute.after": harmless(async ({ sessionID, tool, args }, result) => {
      if (!FILE_TOOLS.test(tool)) return
      const tool_input = { ...args, file_path: args.filePath }
      const text = await ask(sessionID, "PostToolUse", { tool_name: tool, tool_input })
      if (text) result.output += `\n\n${text}`
    }),
  }
}
