import process from "node:process";

const TOOLS = ["bash", "powershell", "edit", "write", "apply_patch"];

function about(context) {
  const model = context.model;
  return {
    cwd: context.cwd,
    session_id: context.sessionManager?.getSessionId?.(),
    model: model && `${model.provider}/${model.id}`,
  };
}

function message(content) {
  return { customType: "ledgergate", content, display: true };
}

// Without a user interface, as under `-p`, the terminal has to do.
function tell(context, text) {
  if (!text) return;
  if (context.hasUI) context.ui.notify(text, "warning");
  else process.stderr.write(`${text}\n`);
}

export default function ledgergate(api) {
  let isBriefed = false;
  let hasObjected = false;
  // By tool call: the lessons that go with its result.
  const lessons = new Map();

  for (const name of ["session_start", "session_switch", "session_compact"]) {
    api.on(name, () => {
      isBriefed = false;
    });
  }

  api.on("before_agent_start", async (_event, context) => {
    hasObjected = false;
    if (isBriefed) return undefined;
    isBriefed = true;
    const brief = await hook("start", about(context));
    return brief ? { message: message(brief) } : undefined;
  });

  api.on("tool_call", async (event, context) => {
    if (!TOOLS.includes(event.toolName)) return undefined;
    const tool = { tool_name: event.toolName, tool_input: event.input };
    const answer = await decide("guard", { ...about(context), ...tool });
    if (answer.context) lessons.set(event.toolCallId, answer.context);
    if (answer.decision === "ask" && context.hasUI) {
      const question = `${answer.systemMessage}\n\n${event.input.command}`;
      if (await context.ui.confirm("ledgergate", question)) return undefined;
    }
    return answer.decision ? { block: true, reason: answer.reason } : undefined;
  });

  api.on("tool_result", (event) => {
    const text = lessons.get(event.toolCallId);
    if (!lessons.delete(event.toolCallId)) return undefined;
    return { content: [...event.content, { type: "text", text }] };
  });

  async function stop(context, state) {
    const answer = await decide("stop", { ...about(context), ...state });
    tell(context, answer.systemMessage);
    return answer.reason;
  }

  if (HARNESS === "omp") {
    api.on("session_stop", async ({ stop_hook_active }, context) => {
      const reason = await stop(context, { stop_hook_active });
      return reason ? { decision: "block", reason } : undefined;
    });
    return;
  }

  api.on("agent_before_settle", async (event, context) => {
    const state = { status: event.outcome, stop_hook_active: hasObjected };
    const reason = await stop(context, state);
    if (!reason) return undefined;
    hasObjected = true;
    const entry = { type: "custom_message", ...message(reason) };
    return { entries: [...event.entries, entry], continue: true };
  });
}
