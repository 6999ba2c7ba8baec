const TOOLS = ["bash", "edit", "multiedit", "write", "patch", "apply_patch"];

export const Ledgergate = async ({ client, directory }) => {
  // For each conversation: its last prompt, and where it stands.
  const sessions = new Map();
  // By tool call: the lessons that go with its result.
  const lessons = new Map();

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, {});
    return sessions.get(id);
  }

  function about(id) {
    const { agent, model, isSubagent } = session(id);
    return {
      cwd: directory,
      session_id: id,
      model: model && `${model.providerID}/${model.modelID}`,
      ...(isSubagent && { agent_id: id, agent_type: agent }),
    };
  }

  // There is no event before the stop, so an objection is the next prompt.
  async function stop(id) {
    const state = session(id);
    const { agent, model, status, hasObjected } = state;
    if (state.isSubagent || !status) return;
    Object.assign(state, { status: undefined, hasObjected: false });
    const event = { ...about(id), status, stop_hook_active: hasObjected };
    const { reason, systemMessage: message } = await decide("stop", event);
    if (message) {
      await client.tui.showToast({ body: { message, variant: "warning" } });
    }
    if (!reason || state.status) return;
    state.hasObjected = true;
    const body = { agent, model, parts: [{ type: "text", text: reason }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const state = session(sessionID);
      const { agent, model } = message;
      Object.assign(state, { agent, model, status: "completed" });
      if (state.isBriefed || state.isSubagent || !parts.length) return;
      state.isBriefed = true;
      const text = await hook("start", about(sessionID));
      const id = `${parts.at(-1).id}0`;
      const ids = { id, messageID: message.id, sessionID };
      if (text) parts.push({ ...ids, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!TOOLS.includes(tool)) return;
      const call = { ...about(sessionID), tool_name: tool, tool_input: args };
      const { decision, reason, context } = await decide("guard", call);
      if (decision) throw new Error(reason);
      if (context) lessons.set(callID, context);
    },

    "tool.execute.after": async ({ callID }, result) => {
      const text = lessons.get(callID);
      if (lessons.delete(callID)) result.output += `\n\n${text}`;
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" || type === "session.updated") {
        session(properties.info.id).isSubagent = !!properties.info.parentID;
      } else if (type === "session.compacted") {
        session(properties.sessionID).isBriefed = false;
      } else if (type === "session.error") {
        session(properties.sessionID).status = "error";
      } else if (type === "session.idle") {
        await stop(properties.sessionID).catch(() => {});
      }
    },
  };
};
