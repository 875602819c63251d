import type { Observation, ObserveOptions } from "../../src/core/index.ts";
import { isSecretCookie } from "../../src/runtime/index.ts";
import { summarizePassages, truncateText } from "../../src/text/index.ts";
import { type CallContext, hasFailureCode, ignoreError, logIgnoredError } from "../../src/util/index.ts";
import { getDocumentToObserve, observeDocument } from "./documents/document-surface.ts";
import { DocumentReplacedError, type Frame } from "./frame.ts";
import type { FrameObservation } from "./injected/index.ts";
import { getLoadState, STILL_LOADING_NOTE } from "./load-state.ts";
import { probeDocument } from "./probe.ts";
import type { Tab } from "./tab.ts";

const MAX_FRAMES_PER_DOCUMENT = 40;
const MAX_FRAME_DEPTH = 12;
const MAX_PROBES_PER_READ = 7;
const MAX_READ_ATTEMPTS = 5;

/** Resolves with undefined if the injected script requires a probe first. */
type ReadFrame<T> = (frame: Frame) => Promise<T | undefined>;

/** Reads `frame`, and probes it for as long as its injected script asks: a closed shadow root can contain another. */
async function readWithProbes<T extends FrameObservation>(
  tab: Tab,
  frame: Frame,
  readFrame: ReadFrame<T>,
  call: CallContext,
): Promise<T> {
  let result = frame.ensureWorld().isProbed ? await readFrame(frame) : undefined;
  for (let probeCount = 0; (!result || result.needsProbe) && probeCount < MAX_PROBES_PER_READ; probeCount++) {
    const hasNewNodes = await tab.waitForRenderer(probeDocument(frame), call, frame);
    if (result && !hasNewNodes) break;
    result = await readFrame(frame);
  }
  if (!result) throw new DocumentReplacedError();
  return result;
}

/** Reads `frame` and its visible descendants. An unreadable descendant produces a note. */
export async function readFrameTree<T extends FrameObservation>(
  tab: Tab,
  readFrame: ReadFrame<T>,
  call: CallContext,
  frame = tab.mainFrame,
  depth = 0,
): Promise<T[]> {
  const { requestGuard, externalClient, eventLog } = tab.context;
  const result = await readWithProbes(tab, frame, readFrame, call);
  for (const secret of result.secrets) {
    requestGuard.secrets.addObserved(secret);
    externalClient?.onPassword(secret);
  }
  const frameEntries = depth < MAX_FRAME_DEPTH ? result.frames.slice(0, MAX_FRAMES_PER_DOCUMENT) : [];
  const skippedCount = result.frames.length - frameEntries.length;
  if (skippedCount > 0) eventLog.addNote(`${skippedCount} frames were not read: the frame limit was exceeded.`);
  const childKeys = frameEntries.map(({ key }) => key);
  const childResults = (await frame.syncChildren(childKeys, call)).map(async (child, index) => {
    try {
      if (child && !child.isStalled)
        return await retryIfDocumentReplaced(() => readFrameTree(tab, readFrame, call, child, depth + 1));
    } catch (error) {
      if (hasFailureCode(error, "cancelled", "timeout", "disconnected")) throw error;
      logIgnoredError("read child frame", error, call);
    }
    eventLog.addNote(`The frame ${frameEntries[index]?.url || "without a URL"} could not be read.`);
    return [];
  });
  return [result, ...(await Promise.all(childResults)).flat()];
}

/** Reads the known children of `frame`, by their key. A child that is gone or stalled gives undefined. */
export async function readChildFrames<T>(frame: Frame, readChild: (child: Frame) => Promise<T>, call: CallContext) {
  const children = frame.listFrames().filter(({ parent, isStalled }) => parent?.frame === frame && !isStalled);
  const childEntries = children.map(async (child) => {
    const result = await readChild(child).catch((error) => {
      if (!hasFailureCode(error, "stale", "unresponsive")) throw error;
      return logIgnoredError("render child frame", error, call);
    });
    return [`${child.parent?.key}`, result] as const;
  });
  return new Map(await Promise.all(childEntries));
}

/** `read` must have no side effects on the page. */
export async function retryIfDocumentReplaced<T>(read: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof DocumentReplacedError) || attempt >= MAX_READ_ATTEMPTS) throw error;
    }
  }
}

/** Pages echo cookies in text and logs, so values that may be credentials are redacted like passwords. */
export async function registerCookieSecrets(tab: Tab, urls?: string[]): Promise<void> {
  const result = await tab.channel
    .send("Network.getCookies", { urls })
    .catch(ignoreError("Network.getCookies", tab.logContext));
  for (const cookie of result?.cookies ?? [])
    if (isSecretCookie(cookie)) tab.context.requestGuard.secrets.addObserved(cookie.value);
}

const sumValues = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

function mergePassageSummaries(results: FrameObservation[], { query = "" }: ObserveOptions): string | undefined {
  const summaries = results.flatMap(({ passages }) => passages || []);
  return summaries.length > 1
    ? summarizePassages(query, { lines: summaries.flatMap((text) => text.split("\n\n")) })
    : summaries[0];
}

/** Merges the results of all frames and applies the limits of `options`. Multiple results must start at offset 0. */
export function mergeFrameObservations(tab: Tab, results: FrameObservation[], options: ObserveOptions): Observation {
  const [mainResult] = results;
  if (!mainResult) throw new DocumentReplacedError();
  const { controlOffset = 0, textOffset = 0 } = results.length > 1 ? options : {};
  const controls = results
    .flatMap(({ controls, sortKeys }) => controls.map((control, index) => ({ control, sortKey: sortKeys[index] ?? 0 })))
    .sort((a, b) => a.sortKey - b.sortKey)
    .slice(controlOffset, controlOffset + options.controls)
    .map(({ control }) => control);
  const resultsWithText = results.filter(({ total }) => total.textChars > 0);
  const mergedText = resultsWithText.map(({ text }) => text).join("\n");
  const { eventLog } = tab.context;
  if (results.some(({ isPartial }) => isPartial))
    eventLog.addNote("The page exceeds the size limit, so this result is partial: the end of the page is missing.");
  if (results.some(({ unrevealedCount }) => unrevealedCount))
    eventLog.addNote("Hidden text outside the viewport was omitted. It may appear on scrolling.");
  tab.flushRefusalsToNotes();
  const { error, httpStatus, retryAfter } = tab.navigation;
  const loadState = getLoadState(tab, results);
  if (loadState.loadError) eventLog.addNote(loadState.loadError.reason);
  if (loadState.isLoading) eventLog.addNote(STILL_LOADING_NOTE);
  return {
    ...loadState,
    url: mainResult.url.startsWith("chrome-error:") ? (error?.url ?? tab.url) : mainResult.url,
    title: mainResult.title,
    heading: mainResult.heading,
    author: mainResult.author,
    published: mainResult.published,
    nextUrl: mainResult.nextUrl,
    text: truncateText(mergedText.slice(textOffset), options.textChars),
    passages: mergePassageSummaries(results, options),
    controls,
    total: {
      controls: sumValues(results.map(({ total }) => total.controls)),
      textChars: Math.max(0, sumValues(resultsWithText.map(({ total }) => total.textChars + 1)) - 1),
    },
    fingerprint: results.map(({ fingerprint }) => fingerprint).join(),
    httpStatus: httpStatus ?? (mainResult.httpStatus || undefined),
    retryAfter,
    scroll: mainResult.scroll,
    frames: results.flatMap(({ frames }) => frames.map(({ url }) => url)),
    ...eventLog.takeNotes(),
  };
}

export function observeTab(tab: Tab, options: ObserveOptions, call: CallContext): Promise<Observation> {
  const document = getDocumentToObserve(tab, options);
  if (document) {
    const registerSecrets = () => registerCookieSecrets(tab, [document.response.url, tab.url]);
    return observeDocument(tab, document, options, call).finally(registerSecrets);
  }
  const { controlOffset = 0, textOffset = 0 } = options;
  const readFrames = (frameOptions: ObserveOptions) =>
    readFrameTree(tab, (frame) => frame.invoke(call, "observePage", frameOptions), call);
  return retryIfDocumentReplaced(async () => {
    let [results] = await Promise.all([readFrames(options), registerCookieSecrets(tab)]);
    if (results.length > 1 && controlOffset + textOffset > 0) {
      // Offsets apply to the merged result, so each frame is read again from offset 0.
      results = await readFrames({
        ...options,
        controlOffset: 0,
        textOffset: 0,
        replyBudget: undefined,
        controls: controlOffset + options.controls,
        textChars: textOffset + options.textChars,
      });
    }
    return mergeFrameObservations(tab, results, options);
  });
}
