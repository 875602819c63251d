/** Detects writes in identifiers: path segments, parameters such as `action=`, and operation names. */
import { createExactPattern, splitIdentifier } from "../../src/text/index.ts";
import { createKindMatcher, type DetectedWrite, type WriteKind } from "./write-kinds.ts";

/** Verbs that indicate a write in any URL, including a link. */
const matchUnambiguousVerb = createKindMatcher(
  {
    like: ["(?:un|dis)?like|(?:up|down|un)?vote|unfavou?rite|unstar"],
    share: ["(?:un)?retweet|repost|reblog"],
    follow: ["(?:un)?follow|unsubscribe|unfriend|addfriend"],
    cart: ["addtocart|add2cart|addcart"],
    account: ["logout|signout|logoff|log out|sign out|deactivate"],
    delete: ["delete|del|remove|destroy|erase|purge"],
  },
  createExactPattern,
);

/** Verbs that can also name a page, such as `/subscribe`. */
const matchAmbiguousVerb = createKindMatcher(
  {
    like: ["favou?rite|fav|star|bookmark|rate|react"],
    post: ["publish"],
    share: ["share|invite|(?:un)?pin"],
    follow: ["subscribe|join|leave|(?:un)?block"],
    message: ["send"],
    order: ["buy|purchase|place|reserve|bid|redeem|claim"],
    pay: ["pay|donate|transfer|withdraw|charge"],
    edit: [
      "add|save|update|set|toggle|confirm|approve|accept|cancel|submit|revert|restore|rename|mark|enable|disable|insert|flag",
    ],
  },
  createExactPattern,
);

/** Words that indicate a write only in a request with a body. */
const matchPostOnlyWord = createKindMatcher(
  {
    like: ["likes|votes|reactions?|favou?rites|bookmarks|ratings?|wishlists?"],
    comment: ["reply"],
    post: ["tweet|compose"],
    follow: ["follows|friendships?|subscriptions?|newsletter"],
    upload: ["uploads?|attach"],
    cart: ["cart|basket"],
    order: ["checkout|order|book|bookings?|reservations?"],
    pay: ["payments?|charges"],
    account: ["login|signin|log in|sign in|signup|sign up|register|password"],
    edit: ["create|edit|modify|change|put|write|upsert|archive"],
  },
  createExactPattern,
);

/** Verbs that indicate a write in a request with a body or an anti-forgery token. */
const STATE_VERB =
  /^(?:close|reopen|(?:un)?(?:assign|lock|hide|mute|ban|watch|archive|publish)|merge|move|pause|resume|stop|trash|make)$/;
/** An identifier that starts with one of these is a command, whatever noun follows: `saveSearch`, `setStatus`. */
const COMMAND_VERB =
  /^(?:add|saved?|update|set|toggle|create|edit|modify|change|delete|remove|clear|reset|mark|submit|send|put|insert|upsert|rename|cancel|move|increment)$/;
const UNAMBIGUOUS_READ_VERB =
  /^(?:get|fetch|load|m?search|find|query|lookup|suggest(?:ions?)?|autocomplete|browse|retrieve|describe)$/;

/** The resource determines the kind when the verb is generic, such as "add" or "create". */
const matchResource = createKindMatcher(
  {
    like: ["likes?|votes?|reactions?|favou?rites?|bookmarks?|wishlist|ratings?"],
    comment: ["comments?|repl(?:y|ies)|reviews?|answers?"],
    post: ["posts?|tweets?|stor(?:y|ies)|status|threads?|topics?"],
    follow: ["friends?|followers?|subscriptions?|groups?|members?"],
    message: ["messages?|msg|chat|e?mails?|dm"],
    upload: ["files?|photos?|images?|media|avatar"],
    cart: ["cart|basket|bag"],
    order: ["orders?|checkout|bookings?|reservations?"],
    pay: ["payments?|money"],
    account: ["accounts?|profile|users?|password|settings?"],
  },
  createExactPattern,
);

const STOP_WORD =
  /^(?:to|from|as|all|my|this|now|do|ajax|api|item|items|product|page|video|entry|row|record|id|by|read|seen|new|action|handler|v?\d+)$/;
const READ_VERB =
  /^(?:get|list|fetch|load|search|find|query|read|view|show|filter|lookup|count|check|is|has|suggest\w*|autocomplete|browse|preview)$/;
/** Path segments under which a verb is a topic, as in `/docs/delete`. */
const TOPIC_SEGMENT =
  /^(?:wiki|docs?|documentation|help|support|faq|blog|news|articles?|tags?|tagged|topics?|categor(?:y|ies)|reference|manual|guides?|learn|library|search|dictionary|define|definition|words?|questions|r|hashtag|kb|man|commands?)$/i;

/** These select a view of a section such as `/buy`, so they are not its operand. */
const LISTING_PARAMETER = /^(?:page|sort\w*|lang|locale|city|location|category|utm_\w+)$/i;

const ACTION_PARAMETER =
  /^(?:_?(?:action|act|do|op|cmd|method|task|fn|func|operation|intent|event_?action|mode)|wc-ajax)$/i;

/** Where an identifier occurs. A `link` may name a page, a `command` is in a verb's position, and a `post` has a body. */
type IdentifierUsage = "link" | "command" | "token" | "post";

/** How a URL is requested. A `fetch` is a script's request, which opens no page. A `token` is a GET with one. */
export type UrlUsage = "navigation" | "fetch" | "token" | "post";

export const isIdSegment = (segment = ""): boolean => /^\d+$|^(?=.*\d)[\w-]{8,}$|^@/.test(segment);
const stripExtension = (segment = "") => segment.replace(/\.(?:php|aspx?|jsp|do|action|cgi|json|js|html?)$/, "");

export const isStaticFile = (path: string): boolean => /\.(?!php|aspx?|jsp|do|action|cgi|json$|js$)\w+$/.test(path);

/** The last path segment that is not an id, without its extension. */
export const getEndpointName = (url: URL): string =>
  stripExtension(url.pathname.split("/").findLast((segment) => segment && !/^\d+$|^[\da-f-]{16,}$/i.test(segment)));

/** `findAndModify` and `getOrCreate` also count. */
const isCommand = (words: string[]) =>
  words.some((word, index) => COMMAND_VERB.test(word) && (index === 0 || /^(?:and|or)$/.test(words[index - 1] ?? "")));

/** Evidence of a read, and so stricter than `isReadIdentifier`: `getItems`, `torrent-get`, `products.list`. */
export function isReadOperation(identifier: string): boolean {
  const words = splitIdentifier(identifier).split(" ");
  if (isCommand(words)) return false;
  if (UNAMBIGUOUS_READ_VERB.test(words[0] ?? "") || /^(?:list|count)\b|^read$/.test(words.join(" "))) return true;
  if (words.some((word) => COMMAND_VERB.test(word) || STATE_VERB.test(word) || matchUnambiguousVerb(word)))
    return false;
  const isNamedList = /(?:wish|watch|block|black|white|play|mailing) list$/.test(words.join(" "));
  const hasReadNoun =
    /^(?:list|details?|info|history|stats|count|usage|summary|overview)$/.test(words.at(-1) ?? "") && !isNamedList;
  if (/^(?:free|disk|available|used) space$/.test(words.join(" "))) return true;
  // A name may have no separator, as in "userlist".
  const resource = /^(\w+?)(?:list|details|history)$/.exec(words.join(" "))?.[1];
  if (resource && matchResource(resource)) return true;
  return hasReadNoun || words.some((word) => UNAMBIGUOUS_READ_VERB.test(word));
}

export function isReadIdentifier(identifier: string): boolean {
  const words = splitIdentifier(identifier).split(" ");
  if (isCommand(words)) return false;
  return (
    READ_VERB.test(words[0] ?? "") ||
    /^(?:query|search|list|count|status|history|info|details?)$/.test(words.at(-1) ?? "")
  );
}

/** A slug such as `how-to-delete-files` only mentions a verb, so unrecognized words prevent a match. */
export function detectWriteInIdentifier(
  identifier: string,
  usage: IdentifierUsage,
  parentSegment = "",
): DetectedWrite | undefined {
  const phrase = splitIdentifier(identifier.slice(0, 200));
  if (!phrase || isReadIdentifier(phrase)) return undefined;
  const matchVerb = (word: string) =>
    matchUnambiguousVerb(word) ??
    (usage === "link" ? undefined : matchAmbiguousVerb(word)) ??
    (usage === "post" ? matchPostOnlyWord(word) : undefined) ??
    ((usage === "post" || usage === "token") && STATE_VERB.test(word) ? "edit" : undefined);
  const words = matchVerb(phrase) ? [phrase] : phrase.split(" ");
  const resourceKind = [...words, parentSegment].map(matchResource).find(Boolean);
  const isCompound = words.length > 1 && resourceKind !== undefined;
  const verbKinds = words.map((word) => matchVerb(word) ?? (isCompound ? matchAmbiguousVerb(word) : undefined));
  const kind = verbKinds.find((verbKind) => verbKind && verbKind !== "edit") ?? verbKinds.find(Boolean);
  const isFullyRecognized = words.every(
    (word, index) => verbKinds[index] || matchResource(word) || STOP_WORD.test(word),
  );
  const isPostedToVerb = usage === "post" && (verbKinds[0] || verbKinds.at(-1));
  if (!kind || !(isFullyRecognized || isPostedToVerb)) return undefined;
  return { kind: kind === "edit" ? (resourceKind ?? kind) : kind, evidence: `it is named "${phrase}"` };
}

function detectWriteInParameter(key: string, value: string, isPost: boolean): DetectedWrite | undefined {
  const [, name = key, subscript] = /^(\w+)\[(\w+)\]$/.exec(key) ?? [];
  if (ACTION_PARAMETER.test(name)) return detectWriteInIdentifier(subscript ?? value, isPost ? "post" : "command");
  return /^(?:0|false|)$/.test(value) || key.length > 40 ? undefined : detectWriteInIdentifier(key, "link");
}

/** Detects parameters such as `action=delete`, `do[save]=1` and `add-to-cart=5`. */
export function detectWriteInParameters(parameters: [string, string][], isPost: boolean): DetectedWrite | undefined {
  return parameters
    .values()
    .map(([key, value]) => detectWriteInParameter(key, value, isPost))
    .find(Boolean);
}

function detectWriteInPath(url: URL, usage: UrlUsage): DetectedWrite | undefined {
  const segments = url.pathname.split("/").filter(Boolean).slice(-12);
  const nameIndex = segments.findLastIndex((segment) => !isIdSegment(segment));
  const name = segments[nameIndex] ?? "";
  const ancestors = segments.slice(0, nameIndex);
  if (usage !== "post") {
    const isTopic = ancestors.some(
      (segment, index) => TOPIC_SEGMENT.test(segment) && !isIdSegment(segments[index + 1]),
    );
    if (isStaticFile(name) || isTopic) return undefined;
  }
  const parentSegment = ancestors.findLast((segment) => !isIdSegment(segment))?.toLowerCase();
  // A verb without an operand names a page.
  const hasOperand =
    nameIndex === segments.length - 1 &&
    ([...url.searchParams.keys()].some((key) => !LISTING_PARAMETER.test(key)) ||
      isIdSegment(segments[nameIndex - 1]) ||
      /^(?:cart|basket|orders?|checkout)$/.test(parentSegment ?? ""));
  const nameUsage =
    usage === "post" || usage === "token" ? usage : hasOperand || usage === "fetch" ? "command" : "link";
  const write = detectWriteInIdentifier(stripExtension(name), nameUsage, parentSegment);
  if (write) return write;
  // The verb can precede its operand, as in /follow/alice.
  const previousSegment = stripExtension(segments[nameIndex - 1]);
  if (isReadIdentifier(name) || /\W/.test(previousSegment)) return undefined;
  return detectWriteInIdentifier(previousSegment, "link");
}

export const detectWriteInUrl = (url: URL, usage: UrlUsage): DetectedWrite | undefined =>
  detectWriteInPath(url, usage) ?? detectWriteInParameters([...url.searchParams], usage === "post");

/** Returns the write kind of the last path segment that names a resource. */
export const getResourceKind = (url: URL): WriteKind | undefined =>
  url.pathname
    .split("/")
    .reverse()
    .map((segment) => matchResource(splitIdentifier(segment)))
    .find(Boolean);
