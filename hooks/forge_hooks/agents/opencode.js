// Written by `forge install --agent opencode`. Once you edit it, forge leaves it alone.
// It hands opencode's events to `git-forge hook opencode`, and does nothing if forge is absent.
import { spawnSync } from "node:child_process"

const EDIT_TOOLS = ["edit", "write", "apply_patch"]

export const Forge = async ({ client, directory }) => {
  const sessions = new Map()

  /** A subagent's session has a parent; `root` is the person's conversation. */
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID
      remember(id, parent ? (await sessionOf(parent)).root : id)
    }
    return sessions.get(id)
  }

  function remember(id, root) {
    if (!sessions.has(id)) sessions.set(id, { id, root, notes: [], turn: new Map() })
    return sessions.get(id)
  }

  /** Keeps what forge has for the model until there is something to attach it to. */
  function tell(session, hook_event_name, fields) {
    const agent_id = session.id === session.root ? undefined : session.id
    const parts = [...session.turn.values()]
    const payload = { hook_event_name, session_id: session.root, agent_id, cwd: directory, parts }
    const { stdout } = spawnSync("git-forge", ["hook", "opencode"], {
      input: JSON.stringify({ ...payload, ...fields }),
      encoding: "utf8",
      timeout: 30_000,
      windowsHide: true,
    })
    const reply = JSON.parse(stdout || "{}")
    if (reply.hookSpecificOutput) session.notes.push(reply.hookSpecificOutput.additionalContext)
    return reply
  }

  const takeNotes = (session) => session.notes.splice(0).join("\n\n")
  const textOf = (parts) => parts.map((part) => part.text).join("\n")
  const partsOf = (session, id) => [...session.turn.values()].filter((p) => p.messageID === id)

  async function onPrompt({ sessionID }, { message, parts }) {
    const session = await sessionOf(sessionID)
    const prompt = textOf(parts.filter((part) => part.type === "text" && !part.synthetic))
    if (!prompt || session.id !== session.root || prompt === session.ownPrompt) return
    session.asked = message
    session.ownPrompt = undefined
    session.turn.clear()
    tell(session, "UserPromptSubmit", { prompt })
    const text = takeNotes(session)
    if (!text) return
    const id = `${parts.at(-1).id}f` // parts are ordered by id
    parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
  }

  async function beforeTool({ tool, sessionID, callID }, { args }) {
    if (!EDIT_TOOLS.includes(tool)) return
    const session = await sessionOf(sessionID)
    tell(session, "PreToolUse", { tool_name: tool, tool_use_id: callID, tool_input: args })
  }

  async function afterTool({ tool, sessionID, callID, args }, result) {
    const session = await sessionOf(sessionID)
    if (tool === "bash") {
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args }
      tell(session, "PostToolUse", { ...call, tool_response: result })
    }
    if (session.notes.length && typeof result.output === "string") {
      result.output += `\n\n${takeNotes(session)}`
    }
  }

  /** opencode waits for no event's handler, so nothing is awaited before forge has answered. */
  async function onEvent({ event: { type, properties } }) {
    const { info, part } = properties
    if (type === "session.created" && !info.parentID) {
      tell(remember(info.id, info.id), "SessionStart", { source: "startup" })
    }
    const session = sessions.get(properties.sessionID ?? (part ?? info)?.sessionID)
    if (!session?.asked) return
    if (type === "session.compacted") {
      tell(session, "SessionStart", { source: "compact" })
    } else if (type === "message.part.updated") {
      // The agent's words and tool calls since the prompt. Only its own text has an end.
      const { id, messageID, text, tool } = part
      const isWanted = part.type === "tool" || (part.type === "text" && part.time?.end)
      if (isWanted) session.turn.set(id, { messageID, text, tool })
    } else if (type === "message.updated" && endsTheTurn(session, info)) {
      await onStop(session, info.id)
    }
  }

  /** Some models say "stop" after a tool call too. A summary is compaction's own message. */
  function endsTheTurn(session, { id, finish, summary, error, time }) {
    if (finish !== "stop" || summary || error || time.completed) return false
    return id !== session.stoppedAt && !partsOf(session, id).some((part) => part.tool)
  }

  /** The next prompt is sent before the session goes idle, at which `opencode run` exits. */
  async function onStop(session, messageID) {
    session.stoppedAt = messageID
    const { decision, reason, systemMessage } = tell(session, "Stop", {
      last_assistant_message: textOf(partsOf(session, messageID)),
      stop_hook_active: session.ownPrompt !== undefined,
    })
    if (decision === "block") {
      session.ownPrompt = reason
      const { agent, model, system } = session.asked
      const parts = [{ type: "text", text: reason }]
      const body = { agent, model, variant: model.variant, system, parts }
      await client.session.promptAsync({ path: { id: session.id }, body })
    } else if (systemMessage) {
      const body = { message: systemMessage, variant: "warning", duration: 20_000 }
      await client.tui.showToast({ body })
    }
  }

  // An error in a hook would fail the person's prompt, or the tool.
  const harmless = (handler) => (input, output) =>
    handler(input, output).catch((error) => process.env.FORGE_DEBUG && console.error(error))

  return {
    "chat.message": harmless(onPrompt),
    "tool.execute.before": harmless(beforeTool),
    "tool.execute.after": harmless(afterTool),
    event: harmless(onEvent),
  }
}
