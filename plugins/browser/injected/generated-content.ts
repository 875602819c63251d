import { Counters, formatCounter, isBulletStyle } from "./counters.ts";
import { collapseWhitespace } from "./flat-tree.ts";
import { PseudoRules } from "./pseudo-rules.ts";
import { getTagInfo } from "./tags.ts";
import { isTextHidden } from "./visibility.ts";

const TOKEN_PATTERN = /url\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"(?:[^"\\]|\\.)*"|counters?\((?:"[^"]*"|[^)])*\)|[\w-]+|\//g;
/** Bullets, dividers and chevrons; and a full row of stars, which a rating widget clips to its value. */
const DECORATION_PATTERN = /^[\s•·◦▪■●|/\\»«›‹❯>#¶▸▾▶►☰]*$|^★{5}$|^☆{5}$/;
const QUOTES: Record<string, string> = { "open-quote": "“", "close-quote": "”" };
const MIN_SPACING_PX = 2;

const decodeCssString = (literal: string): string =>
  literal
    .slice(1, -1)
    .replace(/\\([\da-f]{1,6}) ?|\\(.)/g, (_, hex, character) =>
      hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : character,
    );

function isPseudoHidden(element: Element, style: CSSStyleDeclaration): boolean {
  return (
    style.display === "none" ||
    style.visibility !== "visible" ||
    style.opacity === "0" ||
    (style.backgroundColor === "rgba(0, 0, 0, 0)" && isTextHidden(element, style, ["style"])) ||
    Number.parseFloat(style.left) < -999 ||
    (style.overflow !== "visible" && (Number.parseFloat(style.height) <= 1 || Number.parseFloat(style.width) <= 1))
  );
}

/** Reads the text that CSS adds to elements: pseudo-elements and list markers. */
export class GeneratedContent {
  readonly rules = new PseudoRules();
  private readonly counters = new Counters();

  /** `onCounter` reports that the text depends on preceding elements. */
  constructor(private readonly onCounter: () => void) {
    this.rules.addRoot(document);
  }

  /** Padded with a space on each side where it is drawn apart. Empty if there is none. */
  getPseudoText(element: Element, pseudo: "::before" | "::after"): string {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    if (content === "none" || content === '""' || isPseudoHidden(element, style)) return "";
    const text = this.evaluateContent(content, element, pseudo);
    if (DECORATION_PATTERN.test(collapseWhitespace(text))) return text && " ";
    if (pseudo === "::after" && style.verticalAlign === "super" && /^\d/.test(text)) return `^${text}`;
    const isBox = style.display !== "inline" && !/^[\p{Sc}−+%-]$/u.test(text);
    const getPadding = (margin: string, padding: string) =>
      isBox || Number.parseFloat(margin) + Number.parseFloat(padding) > MIN_SPACING_PX ? " " : "";
    return getPadding(style.marginLeft, style.paddingLeft) + text + getPadding(style.marginRight, style.paddingRight);
  }

  /** Empty for a bullet. */
  getListMarker(item: Element, { listStyleType }: CSSStyleDeclaration, mayHavePseudo: boolean): string {
    const content = mayHavePseudo ? getComputedStyle(item, "::marker").content : "normal";
    if (content === "normal" && isBulletStyle(listStyleType)) return "";
    if (content === "normal" && !listStyleType.startsWith('"')) {
      this.onCounter();
      return `${formatCounter(this.counters.getOrdinal(item), listStyleType)}.`;
    }
    const text = collapseWhitespace(
      this.evaluateContent(content === "normal" ? listStyleType : content, item, "::marker"),
    );
    // A dash before a number would read as its sign.
    return DECORATION_PATTERN.test(text) || /^[–—-]$/.test(text) ? "" : text;
  }

  /** The alternative text, which follows a slash, is preferred: it names an icon. */
  private evaluateContent(content: string, element: Element, pseudo: string): string {
    const parts = [""];
    for (const [token] of content.matchAll(TOKEN_PATTERN)) {
      if (token === "/") parts.unshift("");
      else if (token.startsWith('"')) parts[0] += decodeCssString(token);
      else if (/^counters?\(/.test(token)) parts[0] += this.evaluateCounter(token, element, pseudo);
      else parts[0] += QUOTES[token] ?? "";
    }
    return parts.find(Boolean) ?? "";
  }

  private evaluateCounter(token: string, element: Element, pseudo: string): string {
    const [, name = "", separator, style] = /\(([^,)]+)(?:, (".*"))?(?:, ([\w-]+))?\)/.exec(token) ?? [];
    this.onCounter();
    const values = this.counters.getValues(name, element, pseudo, (other) =>
      this.rules.mayHaveText(other, getTagInfo(other.localName)),
    );
    const texts = values.map((value) => formatCounter(value, style));
    return separator ? texts.join(decodeCssString(separator)) : (texts.at(-1) ?? "");
  }
}
