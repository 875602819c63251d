import { truncateText } from "../../src/text/index.ts";
import { extractErrorMessage, Failure, parseJson } from "../../src/util/index.ts";
import type { Provider } from "./providers.ts";

const MAX_MESSAGE_CHARS = 200;
const HTML_PAGE = /<!doctype html|<html/i;
const AUTHENTICATION_ERROR = /authenticat(?:e|ion)|api[ _-]?key|unauthori[sz]ed/i;
const MODERATION_ERROR = /moderation|flagged|guardrail/i;
const RATE_ERROR = /too many (?:\w+ )?(?:requests|connections)|rate.?limit|quota|overload/i;
/** llama.cpp reports an input that exceeds its batch size as HTTP 500. */
const INPUT_SIZE_ERROR =
  /max_tokens_exceeded|(?:input|prompt|request)\b.{0,40} too (?:large|long)|context (?:size|length|window)/i;
const VALIDATION_LIMIT_ERROR =
  /too (?:large|long|many)|at most \d+|between \d+ and \d+|must contain \d+–\d+|\d+ tokens|exceeds/i;

/** The request exceeded the provider's limits; a smaller one may succeed. */
export class RequestTooLargeFailure extends Failure {}

/** A firewall or a content filter refused this request. Page text can cause that, so another page may pass. */
export class RequestBlockedFailure extends Failure {}

export class KeyRejectedFailure extends Failure {}

function isTooLarge(status: number, body: string): boolean {
  if (status === 413) return true;
  if (RATE_ERROR.test(body) || ![400, 422, 500].includes(status)) return false;
  return INPUT_SIZE_ERROR.test(body) || (status < 500 && VALIDATION_LIMIT_ERROR.test(body));
}

/** Returns a Failure, or the cause of an error that a retry may avoid. `body` is already redacted. */
export function classifyHttpError(
  { name, keyVariable }: Pick<Provider, "name" | "keyVariable">,
  status: number,
  body: string,
): Failure | string {
  const message = truncateText(extractErrorMessage(body), MAX_MESSAGE_CHARS).replace(/\.$/, "");
  const response = `(HTTP ${status})${message && `: ${message}`}`;
  const createFailure = (Type: typeof Failure, problem: string, hint: string) =>
    new Type("model_failed", `${problem} ${response}.`, { hint, details: { http_status: status } });
  // Providers report a bad key as JSON. A gateway may quote the firewall's page inside its own JSON.
  if (status === 403 && (parseJson(body) === undefined || HTML_PAGE.test(body) || MODERATION_ERROR.test(body)))
    return createFailure(
      RequestBlockedFailure,
      `A firewall or content filter blocked the request to Jev (${name})`,
      "Page text that resembles code can cause this. If every request is blocked, check the network or proxy.",
    );
  if (status === 401 || (status === 403 && AUTHENTICATION_ERROR.test(body)))
    return createFailure(
      KeyRejectedFailure,
      `Jev (${name}) rejected the API key`,
      `Correct ${keyVariable}, or remove it to use only the rules decider.`,
    );
  if (status === 402)
    return createFailure(Failure, `The account at ${name} has no credit left`, "Add credit, then retry.");
  if (isTooLarge(status, body))
    return createFailure(
      RequestTooLargeFailure,
      `The request was too large for Jev (${name})`,
      "Lower max_options under [jev], or send less content.",
    );
  if (status !== 408 && status !== 429 && status < 500)
    return createFailure(
      Failure,
      `Jev (${name}) rejected the request`,
      status === 403 ? `Check the account's permissions at ${name}.` : "Check jev.model and jev.endpoint.",
    );
  const isOverloaded = status === 529 || RATE_ERROR.test(body);
  return `${status === 429 ? "rate limited" : isOverloaded ? "overloaded" : "server error"} ${response}`;
}
