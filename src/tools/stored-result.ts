/** What several scrolls showed cannot be read from the page again, so it is kept for the cursor. */
import type { Observation } from "../core/index.ts";
import type { Session } from "../runtime/index.ts";
import { Failure, getRemainingBytes } from "../util/index.ts";
import { type Cursor, encodeCursor } from "./cursor.ts";
import { CHANGES_CONTINUATION, fitPage } from "./page-reply.ts";

export const STORED_RESULT_FORMAT = "steps";

interface StoredResult {
  id: string;
  page: Observation;
  /** The page has further content, which no step returned. */
  isPageLarger: boolean;
}

const resultsBySession = new WeakMap<Session, StoredResult>();

/** `cursor.query` is the id of the result. */
export function readStoredResult(session: Session, cursor: Cursor, bytes: number) {
  const stored = resultsBySession.get(session);
  if (!stored || stored.id !== cursor.query) {
    throw new Failure(
      "invalid_arguments",
      "Expired cursor: a session keeps only the result of its latest scroll steps.",
      {
        hint: "Scroll again, and follow each cursor before the next jev_act.",
      },
    );
  }
  const { page, isPageLarger } = stored;
  const remainder = {
    ...page,
    text: page.text.slice(cursor.textOffset),
    controls: page.controls.slice(cursor.itemOffset),
  };
  const fitted = fitPage(remainder, getRemainingBytes(bytes, 100));
  page.notes = [];
  const textOffset = cursor.textOffset + fitted.text.length;
  const itemOffset = cursor.itemOffset + fitted.elements.length;
  const left_out = { elements: page.controls.length - itemOffset, text_chars: page.text.length - textOffset };
  if (left_out.elements + left_out.text_chars === 0) return { ...fitted, ...(isPageLarger && CHANGES_CONTINUATION) };
  return { ...fitted, left_out, cursor: encodeCursor({ ...cursor, textOffset, itemOffset }) };
}

/** Stores `page`, and returns its first part. */
export function formatStoredResult(session: Session, page: Observation, isPageLarger: boolean, bytes: number) {
  const id = crypto.randomUUID().slice(0, 8);
  resultsBySession.set(session, { id, page, isPageLarger });
  return readStoredResult(session, { format: STORED_RESULT_FORMAT, textOffset: 0, itemOffset: 0, query: id }, bytes);
}
