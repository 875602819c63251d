/** Applies a surface's reads and actions to the document of a tab. */
import type { Action, ActionResult, Observation, ObserveOptions, RenderFormat } from "../../../src/core/index.ts";
import { METADATA_ONLY } from "../../../src/runtime/index.ts";
import { foldText, renderMarkdown } from "../../../src/text/index.ts";
import { type CallContext, Failure, quoteText } from "../../../src/util/index.ts";
import { redactBlocks } from "../block-redaction.ts";
import type { Tab } from "../tab.ts";
import type { OpenDocument } from "./open-document.ts";

const ATTACHMENT_NOTE =
  "is a download, and nothing was saved. The tab keeps its page: back, or any other action, returns to it.";

/** Returns undefined if the page itself is to be read. */
export function getDocumentToObserve({ documents }: Tab, options: ObserveOptions): OpenDocument | undefined {
  // An action's target is looked up on the page, which stays usable behind an attachment.
  const isControlLookup = options.controls > 0 && options.textChars === 0;
  return isControlLookup && documents.attachment ? undefined : documents.current;
}

export async function observeDocument(
  tab: Tab,
  document: OpenDocument,
  options: ObserveOptions,
  call: CallContext,
): Promise<Observation> {
  const observation = await document.observe(options, call);
  tab.flushRefusalsToNotes();
  return { ...observation, notes: [...observation.notes, ...tab.context.eventLog.takeNotes().notes] };
}

export async function renderDocument(
  tab: Tab,
  document: OpenDocument,
  format: RenderFormat,
  call: CallContext,
): Promise<string> {
  await document.extract(call);
  if (format === "markdown") {
    redactBlocks(document.blocks, tab.context.requestGuard.secrets);
    return renderMarkdown(document.blocks);
  }
  if (format === "text" || format === "aria") return document.text;
  const html = `<pre>${document.text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</pre>`;
  return format === "markup" ? `<data></data>${html}` : html;
}

export function assertNoAttachment({ documents: { attachment } }: Tab): void {
  if (!attachment) return;
  throw new Failure(
    "not_operable",
    `The tab does not display ${attachment.response.url}, so there is no screenshot of it.`,
    {
      hint: "Read it as text, or return to the page with a back step.",
    },
  );
}

/** A document has nothing to wait for and no viewport. Returns undefined for an action that the page handles. */
export async function actOnDocument(tab: Tab, action: Action, call: CallContext): Promise<ActionResult | undefined> {
  const document = tab.documents.current;
  if (!document || (action.action !== "wait" && action.action !== "scroll")) return undefined;
  await document.extract(call);
  if (
    action.action === "wait" &&
    action.text &&
    !foldText(document.text.replace(/\s+/g, " ")).includes(foldText(action.text))
  )
    throw new Failure(
      "not_found",
      `The document at ${document.response.url} does not contain text=${quoteText(action.text)}.`,
    );
  const observation = await observeDocument(tab, document, METADATA_ONLY, call);
  const notes = [...observation.notes, "A document does not change or scroll. Read further with a cursor or a query."];
  const diff = { ...observation, notes, total: { controls: 0, textChars: 0 } };
  return { navigated: false, changed: false, diff, removedText: "" };
}

/** `observation` is of the attachment that the action returned, which replaces the page in `result`. */
export function reportAttachment(result: ActionResult | undefined, observation: Observation): ActionResult {
  // The note on a download that was not read is superseded.
  const pageNotes = result?.diff.notes.filter((note) => !/\bdownload\b/.test(note)) ?? [];
  const notes = [
    ...new Set([...observation.notes, ...pageNotes, `${quoteText(observation.title)} ${ATTACHMENT_NOTE}`]),
  ];
  return { ...result, navigated: true, changed: true, removedText: "", diff: { ...observation, notes } };
}
