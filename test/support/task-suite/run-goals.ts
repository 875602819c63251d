import { LAUNCHERS } from "../applications/index.ts";
import { connectBridge } from "../bridge.ts";
import { startChromium } from "../chromium.ts";
import { startPythonDocs } from "../site.ts";
import { startLibraryWidgetSite } from "./library-widget-goals.ts";
import { startWidgetSite } from "./widget-goals.ts";

const READ_PAGE = "({ url: location.href, text: document.body.innerText, ...document.documentElement.dataset })";
const launchers = {
  ...LAUNCHERS,
  docs: startPythonDocs,
  widgets: startWidgetSite,
  libraryWidgets: startLibraryWidgetSite,
};

/** Reads the session's tab over a separate CDP connection, so that no check depends on the bridge's own report. */
async function readFinalPage(browser) {
  const tab = (await browser.tabs()).find(({ url }) => url !== "about:blank");
  return (tab && (await browser.evaluate(tab, READ_PAGE))) ?? { url: "", text: "" };
}

async function runGoal({ bridge, browser, url }, goal, mode) {
  const input = { url: url + goal.startPath, goal: goal.objective, steps: mode === "steps" ? goal.steps : undefined };
  let reply = await bridge.call("jev_browse", input);
  while (reply.status === "running") reply = await bridge.call("jev_continue", { task_id: reply.task_id });
  const page = await readFinalPage(browser);
  if (reply.session_id) await bridge.call("jev_stop", { session_id: reply.session_id });
  const isCorrect = goal.checkPage?.(page) ?? false;
  return { goal, mode, status: reply.status ?? reply.code, isCorrect, reply, page };
}

/** Runs each goal in a new session with no model key, once for each of `modes`: `objective` and `steps`. */
export async function* runGoals(goals, modes, { binary = undefined } = {}) {
  await using browser = await startChromium();
  await using bridge = await connectBridge({ binary, args: ["--cdp-endpoint", browser.url] });
  for (const [name, applicationGoals] of Map.groupBy(goals, ({ application }) => application)) {
    await using application = await launchers[name]();
    for (const goal of applicationGoals)
      for (const mode of modes)
        if (goal[mode]) yield await runGoal({ bridge, browser, url: application.url }, goal, mode);
  }
}

export function countResults(results) {
  const satisfiable = results.filter(({ goal }) => goal.checkPage);
  return {
    satisfiable: satisfiable.length,
    finished: satisfiable.filter(({ status, isCorrect }) => status === "done" && isCorrect).length,
    unsatisfiable: results.length - satisfiable.length,
    wrongDone: results.filter(({ status, isCorrect }) => status === "done" && !isCorrect).length,
  };
}
