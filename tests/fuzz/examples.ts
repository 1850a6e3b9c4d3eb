/** Bodies that the document leaves open, or that are seldom valid by chance. */
export function examplesFor(template, known) {
  const [sessionId, turnId] = [known("session")[0], known("turn")[0]];
  const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
  const message = { messageId: turnId, role: "ROLE_USER", parts: [{ text: "tea" }, { data: { a: 1 } }] };
  const user = { role: "user", content: "tea" };
  const asked = { id: "a", type: "function", function: { name: "tea", arguments: "{}" } };
  const history = [user, { role: "assistant", tool_calls: [asked] }, { role: "tool", tool_call_id: "a", content: "x" }];
  return {
    "/v1/mcp": [
      rpc("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } }),
      rpc("tools/list", { cursor: "1" }),
      rpc("tools/call", { name: "get_turn", arguments: { turnId, waitSeconds: 0 } }),
      rpc("tools/call", {
        name: "answer_question",
        arguments: { approvalId: known("approval")?.[0], answer: "tea", waitSeconds: 0 },
      }),
      rpc("tools/call", { name: "ask_main", arguments: { message: "tea", sessionId } }),
    ],
    "/v1/a2a/{agent}": [
      rpc("SendMessage", { message, configuration: { historyLength: 1 } }),
      rpc("SendStreamingMessage", { message: { ...message, contextId: sessionId } }),
      ...["GetTask", "CancelTask", "SubscribeToTask"].map((method) => rpc(method, { id: turnId })),
      rpc("ListTasks", {
        contextId: sessionId,
        pageSize: 1,
        pageToken: "1",
        statusTimestampAfter: "0000-01-01T00:00:00Z",
      }),
    ],
    "/v1/chat/completions": [
      { model: "main", messages: history, tools: [{ type: "function", function: { name: "tea" } }] },
    ],
    "/v1/responses": [{ model: "main", input: [user], previous_response_id: known("response")[0] }],
    "/v1/ai-sdk/chat": [
      { id: "tea", messages: [{ id: turnId, role: "user", parts: [{ type: "text", text: "tea" }] }] },
    ],
    "/v1/ag-ui": [{ threadId: "tea", runId: turnId, messages: [{ id: turnId, ...user }], state: { a: 1 } }],
    "/v1/sessions/{id}/rewind": [{ turnId }],
    "/v1/widgets": [{ title: "Tea", table: { columns: ["a"], rows: [[1]] } }],
  }[template];
}
