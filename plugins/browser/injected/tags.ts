import type { InlineMark } from "../../../src/core/index.ts";
import { getRegion } from "./roles.ts";

/** The properties of a tag name. They are cached, because a page has thousands of elements but few distinct tags. */
export interface TagInfo {
  name: string;
  isSkipped: boolean;
  /** Its children are not rendered as content. */
  isLeaf: boolean;
  isHeading: boolean;
  isFrame: boolean;
  isList: boolean;
  /** A pointer cursor, a listener or a tabindex can make it a control. */
  canBeImplicitControl: boolean;
  canHostShadowRoot: boolean;
  /** Its value can change without a DOM mutation. */
  isField: boolean;
  region: string | undefined;
  /** It holds a word or phrase, so it stays in its line even as a flex item. */
  isPhrase: boolean;
  isCustom: boolean;
  /** `attachShadow` accepts it. */
  isValidHost: boolean;
  canBeIcon: boolean;
  isStruck: boolean;
  isCode: boolean;
  markType: InlineMark["type"] | undefined;
}

const MARK_TYPES_BY_TAG = new Map<string, InlineMark["type"]>([
  ["a", "link"],
  ["time", "date"],
  ["code", "code"],
  ["strong", "strong"],
  ["b", "strong"],
  ["em", "emphasis"],
  ["i", "emphasis"],
]);

const tagInfoByName = new Map<string, TagInfo>();

function createTagInfo(name: string): TagInfo {
  const isOneOf = (names: string) => ` ${names} `.includes(` ${name} `);
  const isList = isOneOf("ul ol table tbody");
  const tagInfo = {
    name,
    isSkipped: isOneOf("script style noscript template head datalist defs title desc"),
    isLeaf: isOneOf("input textarea img video audio canvas progress meter"),
    isHeading: isOneOf("h1 h2 h3 h4 h5 h6"),
    isFrame: isOneOf("iframe frame"),
    isList,
    canBeImplicitControl: !isList && !isOneOf("html body main form label pre"),
    canHostShadowRoot: name.includes("-") || isOneOf("div span section"),
    isField: isOneOf("input select textarea option"),
    region: getRegion(name),
    isPhrase: isOneOf("span b strong i em small sup sub s del ins time abbr data bdi svg img"),
    isCustom: name.includes("-"),
    isValidHost:
      name.includes("-") ||
      isOneOf("article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span"),
    canBeIcon: name.includes("-") || isOneOf("i span div em b td"),
    isStruck: isOneOf("s del strike"),
    isCode: isOneOf("pre code"),
    markType: MARK_TYPES_BY_TAG.get(name),
  };
  tagInfoByName.set(name, tagInfo);
  return tagInfo;
}

export const getTagInfo = (name: string): TagInfo => tagInfoByName.get(name) ?? createTagInfo(name);
