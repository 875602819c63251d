/** Reads the body of a document that exists only in the page. */
import { BACKGROUND_CALL, finishesWithin, TIMEOUTS } from "../../../src/util/index.ts";
import type { Frame } from "../frame.ts";
import { MAX_DOCUMENT_BYTES, UnreadableDocumentError } from "./formats.ts";
import { createSizeError, type DocumentBody } from "./response-capture.ts";

/** The browser displays text and JSON in a `pre` element. */
const READ_DISPLAYED_TEXT = `(maxLength) => {
  const text = (document.querySelector("pre") ?? document.body)?.textContent ?? "";
  return text.length > maxLength ? null : { text, encoding: document.characterSet };
}`;

const READ_BLOB = `async (maxBytes, url) => {
  const blob = await (await fetch(url)).blob();
  if (blob.size > maxBytes) return null;
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => { reader.onloadend = resolve; });
  return reader.result;
}`;

/** Calls a function in the frame's isolated world. Its first argument is the size limit, past which it returns null. */
async function callInFrame<T>(frame: Frame, functionDeclaration: string, url?: string): Promise<T> {
  const response = frame.ensureWorld().contextId.then((executionContextId) =>
    frame.channel.send("Runtime.callFunctionOn", {
      functionDeclaration,
      executionContextId,
      arguments: [{ value: MAX_DOCUMENT_BYTES }, { value: url }],
      awaitPromise: true,
      returnByValue: true,
    }),
  );
  if (!(await finishesWithin(response, TIMEOUTS.commandMs, BACKGROUND_CALL)))
    throw new UnreadableDocumentError(`the page did not respond within ${TIMEOUTS.commandMs / 1000} s`);
  const { result, exceptionDetails } = await response;
  if (exceptionDetails) throw new UnreadableDocumentError("the page generated it, and no longer provides it");
  if (result.value === null) throw createSizeError();
  return result.value;
}

/** `isEncodingCertain` is false if the browser may have guessed the encoding: it never guesses UTF-8. */
export async function readDisplayedText(frame: Frame): Promise<DocumentBody & { isEncodingCertain: boolean }> {
  const { text, encoding } = await callInFrame<{ text: string; encoding: string }>(frame, READ_DISPLAYED_TEXT);
  const bytes = Buffer.from(text);
  return { bytes, charset: "utf-8", isEncodingCertain: encoding.startsWith("UTF") || bytes.length === text.length };
}

/** `url` is a `blob:` or `data:` URL. */
export async function readGeneratedFile(frame: Frame, url: string): Promise<DocumentBody> {
  const dataUrl = url.startsWith("data:") ? url : await callInFrame<string>(frame, READ_BLOB, url);
  return { bytes: await (await fetch(dataUrl)).bytes() };
}
