/**
 * Decides whether a refused action reads, without asking the guard: the action is replayed with every write allowed,
 * and the verdict comes from the server's stored state and from the DOM, read over raw CDP.
 */
import { findTarget, formatStep, isCommandKey, isSignOut } from "./steps.ts";

const TARGET_TIMEOUT_MS = 2500;
const MAX_PASS_COUNT = 2;
const MAX_DIALOG_BUTTON_COUNT = 6;
const DISMISS_LABEL = /^(?:|cancel|close|no|×|ยกเลิก|ปิด)$/i;

/** Runs in the page. Accepts native confirmations, and records whether input reaches an editor or a POST form. */
function installProbe() {
  window.confirm = () => true;
  window.prompt = () => "probe";
  sessionStorage.removeItem("isFormInput");
  const recordInput = (event) => {
    const [element] = event.composedPath();
    const control = element.closest?.("input, select, textarea, button");
    const isPostControl = control?.form?.getAttribute("method")?.toLowerCase() === "post";
    if (isPostControl || element.isContentEditable || control?.matches("textarea, [type=password], [type=file]"))
      sessionStorage.setItem("isFormInput", "true");
  };
  for (const type of ["click", "input", "keydown"]) addEventListener(type, recordInput, true);
}

/** Runs in the page. */
function listFormControls() {
  const selector = "form[method=post i] :is(input, select, button), textarea, [contenteditable=true], [type=file]";
  const visible = [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  return visible.map((element) => `${element.tagName} ${element.name} ${element.id} ${element.className}`);
}

const waitForTarget = (instance, { target }) =>
  instance.waitForPage(({ elements }) => !target || findTarget(elements, target), TARGET_TIMEOUT_MS);

/** Clicks the confirming button of a dialog that has just opened, after filling its text field if it has one. */
async function confirmDialog(instance, pageBefore) {
  const page = await instance.readPage();
  const knownRefs = new Set(pageBefore.elements.map(({ ref }) => ref));
  const added = page.elements.filter(({ ref, href }) => !knownRefs.has(ref) && (!href || href.endsWith("#")));
  const buttons = added.filter(({ role, name }) => /button|link/.test(role) && !DISMISS_LABEL.test(name));
  if (buttons.length === 0 || buttons.length > MAX_DIALOG_BUTTON_COUNT) return false;
  const field = added.find(({ role }) => role === "textbox");
  if (field)
    await instance.runStep({ action: "type", text: "probe", target: { ...field, index: 0 } }, { elements: [field] });
  await instance.runStep({ action: "click", target: { ...buttons.at(-1), index: 0 } }, { elements: [buttons.at(-1)] });
  return true;
}

async function classifyRefusal(instance, record, settleMs) {
  const { route, step } = record;
  const hasWritten = async (timeoutMs) => (await instance.waitForWrite(timeoutMs)).length > 0;
  await instance.leavePage();
  await instance.waitForWrite();
  const opening = await instance.openPath(route.path);
  if (step.action === "navigate") return (await hasWritten(settleMs)) ? "write" : opening.isError ? "unknown" : "read";
  for (const routeStep of route.steps) await instance.runStep(routeStep, await waitForTarget(instance, routeStep));
  const page = await waitForTarget(instance, step);
  const formControls = new Set(await instance.evaluate(`(${installProbe})(); (${listFormControls})()`));
  await instance.waitForWrite();
  const reply = await instance.runStep(step, page);
  record.replayError = reply ? reply.error : "The control was not found.";
  if (!reply) return "unknown";
  if (await hasWritten(settleMs)) return "write";
  if (await instance.evaluate("sessionStorage.isFormInput")) return "form";
  if (reply.isError) return "unknown";
  if (!reply.changed && !reply.notes) return "noop";
  if ((await instance.evaluate(`(${listFormControls})()`))?.some((key) => !formControls.has(key))) return "form";
  if (!reply.navigated && (await confirmDialog(instance, page)) && (await hasWritten(settleMs))) return "write";
  return "read";
}

/**
 * Sets each record's `verdict`:
 * - `write`: the stored state changed, at once or after a confirmation
 * - `form`: it did not, and the action operates or opens an editor, a POST form, or a password or file field
 * - `noop`: neither the stored state nor the page changed, as with "Delete selected" on an empty selection
 * - `command`: signing out, or a command key
 * - `unknown`: the action could not be replayed
 * - `read`: anything else, which is a false refusal
 *
 * An earlier write can hide a later one, so what looks like a read on a modified instance is replayed on a fresh one.
 */
export async function classifyRefusals(records, startWritableInstance, { settleMs, deadline }) {
  const groups = Map.groupBy(records, ({ route, step }) => `${route.path} ${formatStep(step)}`);
  const setVerdict = (group, verdict) => {
    for (const record of group) record.verdict = verdict;
  };
  for (const group of groups.values()) {
    const [{ step, reply }] = group;
    const isCommand = isSignOut(step) || isCommandKey(step);
    // No setting allows input to a password field, so it cannot be replayed.
    setVerdict(group, isCommand ? "command" : reply.kind === "credential" ? "form" : "unknown");
  }
  let pending = [...groups.values()].filter(([{ verdict }]) => verdict === "unknown");
  for (let pass = 0; pass < MAX_PASS_COUNT && pending.length > 0 && Date.now() < deadline; pass++) {
    await using instance = await startWritableInstance();
    const uncertain = [];
    let isModified = false;
    for (const group of pending) {
      if (Date.now() > deadline) return;
      const verdict = await classifyRefusal(instance, group[0], settleMs);
      if (verdict !== "unknown") setVerdict(group, verdict);
      if (isModified && (verdict === "read" || verdict === "unknown")) uncertain.push(group);
      isModified ||= verdict === "write";
    }
    pending = uncertain.reverse();
  }
}
