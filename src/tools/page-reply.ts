import type { ActionResult, Observation, ObserveOptions } from "../core/index.ts";
import { formatElement } from "../runtime/index.ts";
import { decodeUrl, splitWords, truncateText } from "../text/index.ts";
import {
  countJsonBytes,
  createReplyBudget,
  fitItems,
  fitText,
  fitTextAndItems,
  getRemainingBytes,
  MAX_REPLY_BYTES,
} from "../util/index.ts";
import { encodeCursor } from "./cursor.ts";

/** A longer query is more likely a question about the text than the name of a control. */
const MIN_QUESTION_WORDS = 4;
const QUESTION_TEXT_SHARE = 0.8;

/** Slightly more than one reply can hold. */
export const REPLY_OBSERVE_OPTIONS: ObserveOptions = {
  omitTraits: true,
  replyBudget: createReplyBudget(MAX_REPLY_BYTES),
  controls: 100,
  textChars: 8000,
};

export const formatPageHeader = ({ url, title, author, published, contentType }: Observation) => ({
  url: truncateText(decodeUrl(url), 2000),
  title: truncateText(title, 300),
  author,
  published,
  content_type: contentType,
});

/** Everything about a page but its content. */
export const formatPageStatus = (page: Observation) => ({
  ...formatPageHeader(page),
  http_status: page.httpStatus !== undefined && page.httpStatus >= 400 ? page.httpStatus : undefined,
  notes: page.notes.length > 0 ? fitItems(page.notes, 1500) : undefined,
  ...page.appraisal,
});

export function fitPage(page: Observation, bytes: number, textShare?: number) {
  const header = formatPageStatus(page);
  const elements = page.controls.map((control) => formatElement(control, page.url));
  const { text, items } = fitTextAndItems(page.text, elements, getRemainingBytes(bytes, header, 200), textShare);
  return { ...header, text, elements: items };
}

export function formatPage(page: Observation, options: Partial<ObserveOptions> = {}, bytes = MAX_REPLY_BYTES) {
  // The cursor holds the query in base64.
  const query = options.query ?? "";
  const textShare = splitWords(query).length >= MIN_QUESTION_WORDS ? QUESTION_TEXT_SHARE : undefined;
  const fitted = fitPage(page, getRemainingBytes(bytes, countJsonBytes(query) * 1.4), textShare);
  const textOffset = (options.textOffset ?? 0) + fitted.text.length;
  const itemOffset = (options.controlOffset ?? 0) + fitted.elements.length;
  const left_out = {
    elements: Math.max(0, page.total.controls - itemOffset),
    text_chars: Math.max(0, page.total.textChars - textOffset),
  };
  if (left_out.elements === 0 && left_out.text_chars === 0) return fitted;
  return {
    ...fitted,
    left_out,
    cursor: encodeCursor({ format: "controls", textOffset, itemOffset, query: options.query }),
  };
}

export const CHANGES_CONTINUATION = {
  left_out: "More changed than fits here.",
  cursor: encodeCursor({ format: "controls", textOffset: 0, itemOffset: 0 }),
};

/** The new page after a navigation, otherwise only the diff. */
export function formatActionResult({ navigated, changed, diff, removedText }: ActionResult, bytes = MAX_REPLY_BYTES) {
  if (navigated) return { changed, navigated, ...formatPage(diff, {}, bytes) };
  const removed_text = fitText(removedText, 300) || undefined;
  const fitted = fitPage(diff, getRemainingBytes(bytes, 400));
  const isComplete = fitted.elements.length >= diff.total.controls && fitted.text.length >= diff.total.textChars;
  return { changed, ...fitted, removed_text, ...(isComplete ? {} : CHANGES_CONTINUATION) };
}
