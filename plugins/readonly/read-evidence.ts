/** Evidence that a request or a socket frame reads. */

import type { PageRequest } from "../../src/core/index.ts";
import { splitIdentifier } from "../../src/text/index.ts";
import { getEndpointName, isIdSegment, isReadOperation } from "./identifiers.ts";
import type { InputContext } from "./input-context.ts";
import { isOperationField, namesCollection } from "./operations.ts";
import type { Payload } from "./payload.ts";

const SEARCH_PATH =
  /(?<!saved?)(?:^| )(?:m?search|suggest(?:ions?)?|autocomplete|typeahead|look ?up)(?: (?:php|aspx|json|results?|products?|items?))?$/;
/** An endpoint with such a name may also save the resource. */
const READ_NOUN =
  /^(?:list|filters?)$|(?:^| )(?:(?<!(?:wish|watch|block|play|mailing) )list|details?|info|history|results|feed|timeline|count|preview)$/;
const POLLING_NAME = /(?:^| )(?:(?:long ?)?poll(?:ing)?|pull|heart ?beat|keep ?alive|ping)$/;
const WRITE_STATEMENT = /^\s*(?:insert\s+into|update\s+\S+\s+set|delete\s+from|(?:drop|create|alter)\s+table)\b/i;

const POSITION_FIELD = /^(?:(?:current )?page(?: (?:no|num|number|index))?|offset|cursor|skip|after)$/;
const LISTING_FIELD =
  /(?:^| )(?:limit|size|count|per page|first|sort\w*|order by|filters?|q|query|keywords?|categor\w+|brands?)(?: |$)/;
const PAGE_SIZE_FIELD = /^(?:limit|per page|page size)$/;
const ROUTE_FIELD = /^(?:route|navigation|destination)/i;
const ITEM_ID_FIELD = /(?:^| )(?:ids?|uuid|pk)$/;
const NON_ITEM_ID_FIELD =
  /categ|\bcat\b|brand|tag|filter|sort|session|request|client|device|trace|region|city|doc|query/;

/** An empty frame, an Engine.IO ping, pong, connect or upgrade packet, or an MQTT ping. */
const KEEPALIVE_FRAME = /^(?:[\s{}[\]"\0]*|[235]|[23]probe|40|\uFFFD\0)$/;

/** A Yjs awareness update, after its type byte: a cursor or a user's presence, which no server stores. */
const AWARENESS_UPDATE = /^[^{]{2,14}(?:\{(?:"\w+":\w+,){0,4}"(?:user|cursors?)":.*\}|\{\}|null)$/s;

/** The Yjs handshake of a document that the page has just opened: an empty state vector, then an empty update. */
const EMPTY_SYNC_FRAMES = ["\0\0\x01\0", "\0\x01\x02\0\0"];

const isKeepaliveFrame = (body: string) =>
  KEEPALIVE_FRAME.test(body) ||
  EMPTY_SYNC_FRAMES.includes(body) ||
  (body.charCodeAt(0) === 1 && AWARENESS_UPDATE.test(body.slice(1)));

const listFieldNames = ({ fields }: Payload) => fields.map(([name]) => splitIdentifier(name));

/** The request identifies one item, by an id near the end of its path or in a field. */
export function addressesItem(url: URL, payload: Payload): boolean {
  const names = listFieldNames(payload);
  const isRpcEnvelope = names.includes("jsonrpc");
  return (
    url.pathname.split("/").filter(Boolean).slice(-2).some(isIdSegment) ||
    names.some((name) => ITEM_ID_FIELD.test(name) && !NON_ITEM_ID_FIELD.test(name) && !(isRpcEnvelope && name === "id"))
  );
}

const hasOnlyIds = ({ fields }: Payload) =>
  fields.every(([name, value]) => value === "" || isOperationField(name) || /id$/i.test(name));

export const hasPositionField = (payload: Payload): boolean =>
  listFieldNames(payload).some((name) => POSITION_FIELD.test(name));

export const isPollingUrl = (url: URL): boolean => POLLING_NAME.test(splitIdentifier(getEndpointName(url)));

/** The path's last name is a search, or an operation such as `getProductDetail`. */
export function isQueryUrl(url: URL, { fields }: Payload): boolean {
  if (fields.some(([, value]) => WRITE_STATEMENT.test(value))) return false;
  const name = splitIdentifier(getEndpointName(url));
  // "/messages/8/read" marks the message as read.
  const isReadVerb = /^(?:get|fetch|load|find|query|list) ./.test(name) || (name !== "read" && !READ_NOUN.test(name));
  return SEARCH_PATH.test(splitIdentifier(url.pathname)) || (isReadVerb && isReadOperation(name));
}

/** The input that accounts for the request is a read, and behaved like one. */
export function followsReadInput({ isRetry }: PageRequest, url: URL, payload: Payload, context: InputContext): boolean {
  const { cause, hasChangedValue } = context;
  if (isRetry || (cause !== "read" && cause !== "filter")) return false;
  if (cause === "read" && !hasChangedValue) return true;
  return !addressesItem(url, payload) || hasPositionField(payload);
}

/** A router may fetch a link's route before it changes the URL, as in `route_url=/groups/77`. */
function namesLinkDestination({ recentActions }: PageRequest, url: URL, { fields }: Payload): boolean {
  const destination = URL.parse(recentActions.at(-1)?.control?.href ?? "");
  if (!destination || destination.pathname === url.pathname) return false;
  const spellings = [destination.href, destination.pathname + destination.search];
  return fields.some(([name, value]) => ROUTE_FIELD.test(name) && spellings.includes(value));
}

/** Evidence in the request's shape, which a form that saves can also have. */
export function hasReadShape(request: PageRequest, url: URL, payload: Payload, context: InputContext): boolean {
  const { type, body, recentActions } = request;
  if (type === "socket" && isKeepaliveFrame(body)) return true;
  if (context.hasTypedText || request.isRetry) return false;
  const isItemRequest = addressesItem(url, payload);
  const lastControl = recentActions.at(-1)?.control;
  const isPageNumber = /^\d+$/.test(lastControl?.name.trim() ?? "");
  const isListing = isPageNumber || listFieldNames(payload).some((name) => LISTING_FIELD.test(name));
  if (hasPositionField(payload) && isListing && !isItemRequest && (type !== "page" || isPageNumber)) return true;
  if (type !== "page" && namesCollection(payload, type === "socket" ? body : undefined)) {
    const hasPageSize = listFieldNames(payload).some((name) => PAGE_SIZE_FIELD.test(name));
    const maySendValue = context.hasChangedValue && !hasOnlyIds(payload);
    const opensView = recentActions.at(-1)?.hasChangedRoute === true && !maySendValue;
    if (hasPageSize || opensView) return true;
  }
  if (type !== "data") return false;
  if (namesLinkDestination(request, url, payload)) return true;
  // Directly after an input, "poll" may be a vote.
  if (isPollingUrl(url)) return recentActions.length === 0;
  const name = splitIdentifier(getEndpointName(url));
  const isList = /^(?:list|results|feed|timeline)$/.test(name);
  return READ_NOUN.test(name) && (!context.hasChangedValue || (isList && !isItemRequest));
}
