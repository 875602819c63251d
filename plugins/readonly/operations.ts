/** Classifies the operation that a payload names, as JSON-RPC, Livewire, ASP.NET and most socket protocols do. */
import { splitIdentifier } from "../../src/text/index.ts";
import { detectWriteInIdentifier, isReadOperation } from "./identifiers.ts";
import type { Payload } from "./payload.ts";
import type { DetectedWrite } from "./write-kinds.ts";

const OPERATION_FIELD =
  /^(?:method(?:_?name)?|action|op|operation|cmd|command|call|fn|func(?:tion)?|procedure|__event(?:argument|target))$/i;
/** In an HTTP body these usually describe the data, not the operation. */
const FRAME_OPERATION_FIELD = /^(?:type|event|msg(?:_?type)?|kind|t)$/i;

const PAGING_OPERATION =
  /^(?:(?:go ?to|next|prev(?:ious)?|first|last) )?page(?: \d+| next| prev| first| last)?$|^(?:sort|order by) \w|^order by$|^(?:load|show) more|(?:^| )(?:data ?)?pag(?:er|inate|ination)(?: |$)/;
/** These change what the page shows, or the topics that a socket receives. */
const VIEW_OPERATION = /^(?:set|update|change|toggle|apply|reset|clear) (?:\w+ )?(?:page|filters?|sort\w*|search|tab)$/;
/** Before a plural noun these words are modifiers, as in `loginTokens`. */
const RECORDS_OPERATION = /^(?:login|payment|booking|reservation) \w+[^isu]s$/;
/** Runs code on the server, as a notebook or a terminal does. */
const EXECUTION_OPERATION = /^(?:exec(?:ute)?|run|eval(?:uate)?) (?:request|code|cell|command|script)$|^stdin$/;
const CHANNEL_OPERATION =
  /^(?:phx )?(?:(?:un)?sub(?:scribe)?|join|leave|start|stop|close|complete)(?: (?:events?|topics?|room))?$/;
const KEEPALIVE_OPERATION =
  /^(?:\w+ )?(?:ping|pong|heart ?beat|hb|keep ?alive|ack|noop)$|^(?:hello|connect(?:ion init)?)$/;

/** `neutral` is neither evidence of a read nor of a write. */
export type OperationClass = DetectedWrite | "read" | "neutral";

export const isOperationField = (name: string): boolean => OPERATION_FIELD.test(name);

const isName = (value: string) => /^[\w$./: -]{1,120}$/.test(value) && /[a-z]/i.test(value);

/** The event name of a frame without named fields: `42["search", …]`, or `edit some text`. */
const getLeadingName = (body: string) => /^[\d\s]*(?:\/\w*,\d*)?(?:\[")?([a-z][\w.:/-]*)/i.exec(body)?.[1];

function listOperationNames({ fields }: Payload, frameBody: string | undefined): string[] {
  const getValues = (pattern: RegExp) =>
    fields.flatMap(([name, value]) => (pattern.test(name) && isName(value) ? value : []));
  const names = getValues(OPERATION_FIELD);
  if (frameBody === undefined) return names;
  const leadingName = getLeadingName(frameBody);
  if (leadingName) return [leadingName, ...names];
  const eventNames = [...names, ...getValues(/^event$/i)];
  const typeName = getValues(FRAME_OPERATION_FIELD)[0] ?? /"(heartbeat|ping)"/.exec(frameBody)?.[1];
  // Next to an operation, a type such as "request" only describes the envelope.
  const isEnvelopeType = eventNames.length > 0 && !detectWriteInIdentifier(typeName ?? "", "post");
  return typeName === undefined || isEnvelopeType ? eventNames : [typeName, ...eventNames];
}

function classifyName(name: string, isFrame: boolean): OperationClass {
  const phrase = splitIdentifier(name);
  if (EXECUTION_OPERATION.test(phrase)) return { kind: "submit", evidence: `it is named "${phrase}"` };
  if (VIEW_OPERATION.test(phrase) || RECORDS_OPERATION.test(phrase) || (isFrame && CHANNEL_OPERATION.test(phrase)))
    return "neutral";
  if (PAGING_OPERATION.test(phrase) || KEEPALIVE_OPERATION.test(phrase) || isReadOperation(phrase)) return "read";
  return detectWriteInIdentifier(name, "post") ?? "neutral";
}

/** A batch reads only if each of its operations does. `frameBody` is set for a socket frame. */
export function classifyOperations(payload: Payload, frameBody?: string): OperationClass {
  // A postback's target names a widget, and its argument names the operation.
  const hasArgument = payload.fields.some(([name, value]) => name === "__EVENTARGUMENT" && isName(value));
  const fields = hasArgument ? payload.fields.filter(([name]) => name !== "__EVENTTARGET") : payload.fields;
  const classes = listOperationNames({ ...payload, fields }, frameBody).map((name) =>
    classifyName(name, frameBody !== undefined),
  );
  const isRead = classes.length > 0 && classes.every((operationClass) => operationClass === "read");
  return classes.find((operationClass) => typeof operationClass === "object") ?? (isRead ? "read" : "neutral");
}

/** Each operation is named by a plural noun, such as `events` or `groupMembers`. An unknown verb may precede the noun. */
export function namesCollection(payload: Payload, frameBody?: string): boolean {
  const names = listOperationNames(payload, frameBody);
  return names.length > 0 && names.every((name) => /[^isu]s$/.test(splitIdentifier(name)));
}
