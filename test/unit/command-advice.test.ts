import { expect, test } from "bun:test";
import { adaptAdvice } from "../../src/cli/advice.ts";

const commands = [{ name: "run" }, { name: "tasks", replacesTool: "jev_tasks" }];
const context = { commands, command: commands[0], calledTool: "jev_navigate" };

test.each([
  ["timeout", "Call jev_continue with this task_id for more time.", "Run it again with a higher --max-seconds."],
  ["failed", "Retry later, or continue manually with jev_read and jev_act.", "Retry later."],
  ["blocked", "Sign in, then call jev_continue with this task_id.", "Sign in, then run the command again."],
  ["failed", "List them with jev_tasks.", 'List them with "jev-bridge tasks".'],
  ["failed", "Call jev_navigate again.", 'Call "jev-bridge run" again.'],
  ["blocked", "Call jev_other_tool.", "Call jev_other_tool (in an MCP host)."],
  ["done", "Pass the cursor to jev_tasks for the rest.", undefined],
])("with the status %s, the advice %j becomes %j", (status, next_step, expected) => {
  const result = { status, next_step, summary: "jev_continue" };
  expect(adaptAdvice({ results: [result] }, context).results).toEqual([{ ...result, next_step: expected }]);
});
