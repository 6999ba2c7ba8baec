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

export default function ledgergate(api) {
  let isBriefed = false;
  let hasObjected = false;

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
    if (answer.decision === "ask" && context.hasUI) {
      const question = `${answer.systemMessage}\n\n${event.input.command}`;
      if (await context.ui.confirm("ledgergate", question)) return undefined;
    }
    return answer.decision ? { block: true, reason: answer.reason } : undefined;
  });

  if (HARNESS === "omp") {
    api.on("session_stop", ({ stop_hook_active }, context) =>
      decide("stop", { ...about(context), stop_hook_active }),
    );
    return;
  }

  api.on("agent_before_settle", async (event, context) => {
    const state = { status: event.outcome, stop_hook_active: hasObjected };
    const { reason } = await decide("stop", { ...about(context), ...state });
    if (!reason) return undefined;
    hasObjected = true;
    const entry = { type: "custom_message", ...message(reason) };
    return { entries: [...event.entries, entry], continue: true };
  });
}
