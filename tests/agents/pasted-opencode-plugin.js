import { spawnSync } from "node:child_process"

export const Forge = async ({ directory }) => {
  const tell = (session_id, hook_event_name, fields) => {
    const input = JSON.stringify({ session_id, hook_event_name, cwd: directory, ...fields })
    const { stdout } = spawnSync("git-forge", ["hook", "claude"], { input, timeout: 30000 })
    return stdout?.length ? "\n\n" + JSON.parse(stdout).hookSpecificOutput.additionalContext : ""
  }
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      tell(sessionID, "UserPromptSubmit", { prompt: typed.map((part) => part.text).join("\n") })
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (tool === "edit" || tool === "write") {
        const edit = { path: args.filePath, old_string: args.oldString, new_string: args.newString }
        result.output += tell(sessionID, "PreToolUse", { tool_name: "Edit", tool_input: edit })
      } else if (tool === "bash" && Number.isInteger(result.metadata?.exit)) {
        const { exit } = result.metadata
        result.output += tell(sessionID, exit ? "PostToolUseFailure" : "PostToolUse", {
          tool_name: "Bash",
          tool_input: args,
          tool_response: { stdout: result.output },
          error: `Exit code ${exit}\n${result.output}`,
        })
      }
    },
  }
}
