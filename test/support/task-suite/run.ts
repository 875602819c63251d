import { startFakeJev } from "../../fakes/jev.ts";
import { connectBridge } from "../bridge.ts";
import { startDokuWiki } from "../dokuwiki.ts";
import { startPythonDocs, startSite } from "../site.ts";
import { LIBRARIES, WIDGET_ROUTES } from "../widgets.ts";
import { TASKS } from "./tasks.ts";

const MAX_ESCALATIONS = 6;
const JEV_ONLY_ARGS = ["--plugins", "jev,browse"];

/** Runs each task in a new session. The result of `afterTask` is merged into the task's outcome. */
async function runTasks(bridgeOptions, { tasks = TASKS, afterTask = undefined, concurrency = 1 } = {}) {
  using docs = startPythonDocs();
  using wiki = await startDokuWiki();
  using widgets = startSite(WIDGET_ROUTES, { directory: LIBRARIES });
  await using bridge = await connectBridge(bridgeOptions);
  const sites = { docs, wiki, widgets };

  async function runTask(task) {
    let result = await bridge.call("jev_navigate", {
      task: task.goal,
      start_url: sites[task.site].url + task.startPath,
      values: task.values,
      screenshot: "none",
    });
    while (result.status === "running") result = await bridge.call("jev_continue", { task_id: result.task_id });
    await using tab = bridge.session(result.session_id);
    const checkPage = async () => task.checkPage(await tab.read({ max_bytes: 30_000 }));
    const { status, summary, usage } = result;
    const outcome = { goal: task.goal, status, summary, usage, isCorrect: await checkPage() };
    return { ...outcome, ...(await afterTask?.({ task, initialResult: result, bridge, tab, checkPage })) };
  }

  const outcomes = [];
  const queue = tasks.entries();
  async function runWorker() {
    for (const [index, task] of queue) outcomes[index] = await runTask(task);
  }
  await Promise.all(Array.from({ length: concurrency }, runWorker));
  return outcomes;
}

/** Acts as an MCP host that answers each escalation with the next expected step, using only the public tools. */
async function answerEscalations({ task, initialResult, bridge, tab, checkPage }) {
  let result = initialResult;
  const wasExecuted = (step) =>
    result.steps.some(({ detail, executed_action }) => executed_action && detail.includes(JSON.stringify(step.name)));
  for (let escalationCount = 0; result.status !== "done" && escalationCount < MAX_ESCALATIONS; escalationCount++) {
    const nextStep = (await checkPage()) ? undefined : task.expectedSteps.find((step) => !wasExecuted(step));
    const isTarget = ({ name, role }) => name === nextStep.name && role.includes(nextStep.role ?? "");
    const control =
      nextStep &&
      (result.candidates?.find(isTarget) ?? (await tab.read({ query: nextStep.name })).elements.find(isTarget));
    result = await bridge.call("jev_continue", {
      task_id: initialResult.task_id,
      choice: nextStep ? (control?.choice ?? control?.ref ?? "back") : "done",
      values: nextStep?.text && { [nextStep.name]: nextStep.text },
    });
  }
  return { isFinishedWithHost: result.status === "done" && (await checkPage()) };
}

/** `options` may set `tasks` and `concurrency`. */
export const runWithoutKey = (options = {}) => runTasks({}, { ...options, afterTask: answerEscalations });

/** The rules are disabled, so that the real Jev decides every step. */
export const runLive = (env) => runTasks({ env, args: JEV_ONLY_ARGS });

const findOption = (question, patternSource) =>
  Object.entries(question?.criteria ?? {}).find((option) => new RegExp(patternSource).test(option.join(" ")))?.[0];

/** The fake Jev selects the expected step, so this measures only whether that step is among the options. */
export async function runWithOracle() {
  const steps = [];
  using jev = startFakeJev(({ state, questions }) => {
    const nextStep = TASKS.find(({ goal }) => goal === state.goal).expectedSteps[state.steps_taken?.length ?? 0];
    if (!nextStep) return { action: "done", goal_done: 0.99 };
    const verbPattern = nextStep.text ? (nextStep.submit ? "search" : "(?:type|search)") : "click";
    const namePattern = RegExp.escape(`"${nextStep.name}"`);
    const action = findOption(questions.action, `^${verbPattern}_.*${nextStep.role ?? ""} ${namePattern}`);
    const text =
      nextStep.text && findOption(questions.text, `${RegExp.escape(`"${nextStep.text}"`)}.* into ${namePattern}`);
    steps.push({ goal: state.goal, name: nextStep.name, wasOffered: Boolean(action && (!nextStep.text || text)) });
    return { action: action ?? "none", text };
  });
  return { outcomes: await runTasks({ env: jev.env, args: JEV_ONLY_ARGS }), steps };
}

export function summarizeOutcomes(outcomes) {
  const countOutcomes = (predicate) => outcomes.filter(predicate).length;
  return {
    taskCount: outcomes.length,
    finishedCount: countOutcomes(({ status, isCorrect }) => status === "done" && isCorrect),
    falseDoneCount: countOutcomes(({ status, isCorrect }) => status === "done" && !isCorrect),
    finishedWithHostCount: countOutcomes(({ isFinishedWithHost }) => isFinishedWithHost),
  };
}
