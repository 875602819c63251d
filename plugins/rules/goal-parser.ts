import type { CompiledGoal, Operation, Step } from "../../src/core/index.ts";
import { findWordMatches, GoalText, QUOTE_PLACEHOLDER } from "../../src/text/index.ts";
import { parseAssignments, splitAssignments } from "./assignment-parser.ts";
import { parseCopy } from "./copy-parser.ts";
import { isLiteralText, parseSearchQuery } from "./query-parser.ts";
import type { SiteRegistry } from "./site-registry.ts";
import { extractOrdinal, listVariants, parseTargets, stripStopWords } from "./target-parser.ts";
import {
  LEADING_LOCATION,
  PAGE_NOUN,
  QUESTION_WORD,
  RESULT_NOUN,
  RESULT_REFERENCE,
  UNACCENTED_VERB,
  VERB_PATTERNS,
  type Verb,
} from "./vocabulary.ts";

const MAX_STEPS = 50;
const MAX_PARSES = 60;
/** A longer phrase is a description, not the name of a control. */
const MAX_NAME_WORDS = 14;
const MAX_SEARCH_FALLBACK_WORDS = 4;
const KEY_NAME =
  /^(?:the )?(escape|esc|tab|space|(?:arrow ?)?(?:up|down|left|right)|page ?(?:up|down)|home|end)(?: arrow)?( key)?$/i;
const CURRENT_SITE_PHRASE =
  /\s*(?:\b(?:on|in|using|with|from) (?:the|this) (?:\S+ ){0,2}(?:site|website|docs|documentation|wiki|shop|store|catalog(?:ue)?|page|search(?: box| bar| field)?)|(?:ใน|บน|จาก)(?:เว็บ(?:ไซต์)?|เอกสาร|วิกิ|หน้า|ช่องค้นหา)(?:นี้)?(?: ?python)?|(?:trên|trong) (?:trang(?: web)?|tài liệu|wiki|ô tìm kiếm)(?: này| python)?)\s*/iu;

const INTRANSITIVE_VERBS = new Set<Verb | undefined>(["submit", "fill", "back", "scroll", "signIn", "nextPage"]);
/** Verbs that carry over to a clause without one, as in "Go to A, then B". */
const REPEATABLE_VERBS = new Set<Verb | undefined>(["open", "click", "check", "expand", "choose"]);
const OPTION_VERBS = new Set<Verb | undefined>(["check", "uncheck", "choose"]);
/** A clause that only names the row or section of the next one, as in "For Ann, click Details". */
const CONTAINER_CLAUSE = /^(?:(?:for|in|under|next to|trong|ở) |ใน|สำหรับ)(?!each|every|all)(.+)$/i;

/** The parses of one step, most likely first. An empty list means that the rules cannot express it. */
type Parses = Operation[];

/** Splits a list of targets. Except for options, each must be quoted, because names can contain "and". */
function splitTargets(phrase: string, verb: Verb | undefined): string[] {
  const parts = phrase.split(/\s*(?:,\s*(?:and |và )?|、|\band\b|และ|\bvà(?= )|和)\s*/u).filter(Boolean);
  if (OPTION_VERBS.has(verb)) return parts;
  const isQuoted = (part: string) =>
    stripStopWords(part).replace(QUOTE_PLACEHOLDER, "") === "" && part.match(QUOTE_PLACEHOLDER);
  return REPEATABLE_VERBS.has(verb) && parts.length > 0 && parts.every(isQuoted) ? parts : [phrase];
}

function parseScroll(clause: string, goalText: GoalText): Parses {
  const patterns = { bottom: /bottom|end|ล่างสุด|cuối|底/i, top: /top|บนสุด|đầu|顶/i, up: /\bup|ขึ้น|lên|上/i } as const;
  const hasOnlyDirection =
    /^(?:scroll|เลื่อน|cu[ộo]n|向?[上下]?滚动)(?: ?(?:down|up|to|the|bottom|top|end|of|page|xuống|lên|cuối|đầu|trang|đến|หน้า|จอ|ลง|ขึ้น|ไป|มา|ล่างสุด|บนสุด|到|[底顶]部))*$/i;
  const direction = (["bottom", "top", "up"] as const).find((key) => patterns[key].test(clause)) ?? "down";
  if (hasOnlyDirection.test(clause)) return [{ action: "scroll", direction }];
  const [, container, side] =
    /^scroll (.+?) (?:(?:up |down )?to (?:the|its) )?(bottom|end|top|up|down)(?: of the (?:text|content|list))?$/i.exec(
      clause,
    ) ?? [];
  if (!container || !side) return [];
  return parseScroll(`scroll ${side}`, goalText).flatMap((parse) =>
    parseTargets(container, goalText).map((target) => ({ ...parse, target })),
  );
}

/** Accounts for every word: a clause becomes steps, or it and the clauses after it become `unhandled`. */
class GoalCompiler implements CompiledGoal {
  readonly steps: Step[] = [];
  readonly unhandled: string[] = [];
  siteUrl: string | undefined;
  private readonly goalText: GoalText;
  private lastVerb: Verb | undefined;
  /** The text of the last clause, if it was "find X", which may turn out to be a search. */
  private findPhrase: string | undefined;
  private hasValueSteps = false;

  constructor(
    goal: string,
    private readonly sites: SiteRegistry,
    private readonly values: Record<string, string>,
  ) {
    this.goalText = new GoalText(goal);
    const clauses = this.goalText.splitClauses((rest, preceding) => this.isClauseStart(rest, preceding));
    for (const { clause, shouldExplore } of this.attachModifiers(clauses)) {
      // A later clause depends on the page that the unhandled one leads to.
      const canCompile = this.unhandled.length === 0 && this.steps.length < MAX_STEPS;
      const copy = canCompile ? parseCopy(clause, this.goalText) : undefined;
      if (copy) {
        this.addStep(copy.parses, this.goalText.restore(clause), { textSources: copy.textSources });
        continue;
      }
      const parsesByStep = canCompile ? this.parseClause(clause) : [[]];
      if (parsesByStep.some(({ length }) => length === 0)) this.unhandled.push(this.goalText.restore(clause));
      else for (const parses of parsesByStep) this.addStep(parses, this.goalText.restore(clause), { shouldExplore });
    }
    if (this.steps.length === 0 && this.unhandled.length === 0) this.unhandled.push(goal);
    // Values are entered wherever their fields appear, and these steps verify that each one was.
    if (!this.hasValueSteps && this.unhandled.length === 0)
      for (const parses of this.parseValues()) this.addStep(parses, "values");
  }

  /** Joins a clause that only says where a control is to the clause that clicks it. */
  private attachModifiers(clauses: string[]): { clause: string; shouldExplore?: boolean }[] {
    const joined: { clause: string; shouldExplore?: boolean }[] = [];
    for (const clause of clauses) {
      const previous = joined.at(-1)?.clause ?? "";
      const isClick = /^(?:click|open|check)$/.test(this.extractVerb(clause).verb ?? "");
      const container = isClick && !this.sites.extractSite(previous).url && CONTAINER_CLAUSE.exec(previous)?.[1];
      if (container) joined.splice(-1, 1, { clause: `${clause} for ${container}` });
      else if (isClick && this.extractVerb(previous).verb === "explore")
        joined.splice(-1, 1, { clause, shouldExplore: true });
      else joined.push({ clause });
    }
    return joined;
  }

  private addStep(
    [first, ...others]: Parses,
    clause: string,
    fields?: Pick<Step, "shouldExplore" | "textSources">,
  ): void {
    if (first) this.steps.push({ ...first, ...fields, clause, alternatives: others.slice(0, MAX_PARSES) });
  }

  private extractVerb(clause: string): { verb?: Verb; object: string } {
    if (!this.goalText.isVietnamese && UNACCENTED_VERB.test(clause)) return { object: clause };
    for (const [verb, pattern] of Object.entries(VERB_PATTERNS) as [Verb, RegExp][]) {
      const [match] = findWordMatches(clause, pattern);
      if (match) return { verb, object: clause.slice(match[0].length).replace(/^[\s:：]+/, "") };
    }
    return { object: clause };
  }

  /** "Search and Rescue" and "Input and Output" are names, so both sides of a conjunction must be complete clauses. */
  private isClauseStart(remainder: string, precedingText: string): boolean {
    const next = this.extractVerb(remainder.replace(LEADING_LOCATION, ""));
    if (!next.verb) return false;
    const previous = this.extractVerb(precedingText.trim());
    // In "Select Edit, View and click Submit", the verb is an option.
    if (OPTION_VERBS.has(previous.verb) && /^\p{Lu}\S*(?:,| and )/u.test(remainder)) return false;
    const isPreviousComplete =
      previous.object !== "" ||
      previous.verb === "explore" ||
      (INTRANSITIVE_VERBS.has(previous.verb) && !/^ค้นหา$/.test(precedingText));
    const isNextComplete =
      next.object !== "" ||
      INTRANSITIVE_VERBS.has(next.verb) ||
      /^(?:ignore|open)$/.test(next.verb) ||
      (next.verb === "unsupported" && !/^\p{Lu}/u.test(remainder));
    const isInTitle = /^\p{Lu}\p{Ll}/u.test(remainder) && /\p{Lu}\S*$/u.test(precedingText);
    return isPreviousComplete && isNextComplete && !isInTitle;
  }

  private parseValues(): Parses[] {
    this.hasValueSteps = true;
    return Object.entries(this.values).map(([name, text]) => [{ action: "type", target: { name }, text }]);
  }

  /** Parses a clause whose only object is a URL or a site name. */
  private parseSiteClause(clause: string, isAfterSearch: boolean): Operation | undefined {
    const { verb, object } = this.extractVerb(clause);
    if (verb && verb !== "open") return undefined;
    const name = this.goalText.restore(stripStopWords(object));
    const url = this.sites.resolveUrl(name);
    if (!url) return undefined;
    return isAfterSearch && !name.includes("://") ? { action: "open_result", name } : { action: "navigate", url };
  }

  private parseClause(fullClause: string): Parses[] {
    const isAfterSearch = this.steps.at(-1)?.action === "search";
    const siteOperation = this.parseSiteClause(fullClause, isAfterSearch);
    if (siteOperation) return [[siteOperation]];
    const site = isAfterSearch ? undefined : this.sites.extractSite(fullClause);
    this.siteUrl ??= site?.url;
    const clause = site?.remainder.replace(/^[\s,]+/, "") ?? fullClause;
    if (!clause) return [];
    const location = LEADING_LOCATION.exec(clause)?.[1];
    const instruction = clause
      .replace(LEADING_LOCATION, "")
      .replace(/^(?:on|in|from) (?:the|this) (?:home ?page|page|site|website), /i, "")
      .replace(/^use (the .+?) to (enter|type) (.+)$/i, "$2 $3 into $1");
    const { verb: explicitVerb, object } = this.extractVerb(instruction);
    const verb = explicitVerb ?? (REPEATABLE_VERBS.has(this.lastVerb) ? this.lastVerb : undefined);
    this.lastVerb = verb;
    const path = object.split(">");
    if (path.length > 1 && path.every(Boolean) && /^(?:choose|click|open)$/.test(verb ?? ""))
      return path.flatMap((name, index) =>
        this.createSteps(index < path.length - 1 ? "expand" : "click", name, location, clause),
      );
    const parts = splitTargets(object, verb);
    if (parts.length === 0) return [[]];
    // "Terms and Conditions" may be one option. It then satisfies the step of each part.
    const [wholeParse] =
      parts.length > 1 && !/^(?:open|click)$/.test(verb ?? "") ? this.createSteps(verb, object, location, clause) : [];
    const wholeName =
      wholeParse?.filter(
        (parse, index) => index === 0 || (parse.action === "choose" && /,| and /.test(parse.text) && !parse.target),
      ) ?? [];
    return parts
      .flatMap((part) => this.createSteps(verb, part, location, clause))
      .map((parses) => (parses[0] ? [parses[0], ...wholeName, ...parses.slice(1)] : parses));
  }

  private createSteps(verb: Verb | undefined, object: string, location: string | undefined, clause: string): Parses[] {
    const { goalText } = this;
    if (verb !== "search" && verb !== "find" && object.split(" ").length > MAX_NAME_WORDS) return [[]];
    switch (verb) {
      case "ignore":
        return [];
      case "back":
      case "submit":
        return [[{ action: verb }]];
      case "nextPage":
        return [[{ action: "next_page" }]];
      case "signIn":
        return [/^(?:(?:as|to|with|using) (?:\S+ ?){1,3})?$/i.test(object) ? [{ action: "sign_in" }] : []];
      case "scroll":
        return [parseScroll(clause, goalText)];
      case "fill":
        return Object.keys(this.values).length > 0 ? this.parseValues() : [[]];
      case "search":
        return this.parseSearch(object, clause);
      case "find":
        return this.parseFind(object, clause);
      case "check":
      case "uncheck":
      case "expand":
      case "collapse":
      case "hover":
        return [parseTargets(object, goalText).map((target) => ({ action: verb, target }))];
      case "sort":
        return [object ? [{ action: "sort", text: goalText.restore(object.replace(/排序$/, "")) }] : []];
      case "filter":
        return [parseAssignments(object, location, "choose", goalText).map((parse) => ({ ...parse, submit: true }))];
      case "choose":
        if (/^(?:nothing|none)$/i.test(object)) return [];
        return [this.parseResult(object) ?? parseAssignments(object, location, "choose", goalText)];
      case "set":
      case "enter":
        return splitAssignments(object).map((phrase) => parseAssignments(phrase, location, "type", goalText));
      case "dismiss":
        return [this.parseDismiss(object, clause)];
      case "click":
      case "open":
        return [this.parseResult(object) ?? this.parseOpen(verb, object, clause)];
      default:
        return [[]];
    }
  }

  /** "Accept the cookies" also matches a button labeled "Accept" or "Accept all". */
  private parseDismiss(object: string, clause: string): Parses {
    const means = /^the (?:\S+ ){1,2}by (?:click|press)ing (?:on )?(.+)$/i.exec(object)?.[1];
    const verb = clause.slice(0, clause.length - object.length).trim();
    const isNotice = /cookie|dialog|modal|pop-?up|banner|notice|คุกกี้|หน้าต่าง|hộp thoại|弹窗|对话框/i.test(object);
    const names = isNotice ? [verb, `${verb} all`, `${verb} all cookies`, `${verb} cookies`] : [];
    const targets = [...parseTargets(means ?? clause, this.goalText), ...names.map((name) => ({ name }))];
    return targets.map((target) => ({ action: "click", target }));
  }

  /** Adds the step itself, because a part of the clause may remain unhandled. */
  private parseSearch(object: string, clause: string): Parses[] {
    const phrase = object.replace(CURRENT_SITE_PHRASE, " ").trim().replace(/^for /i, "");
    const { queries, remainder, isAmbiguous } = parseSearchQuery(phrase, this.goalText);
    const [text, ...otherTexts] = queries;
    if (text === undefined) return [[]];
    const alternatives = otherTexts.map((other): Operation => ({ action: "search", text: other }));
    this.steps.push({ action: "search", text, alternatives, isAmbiguous, clause: this.goalText.restore(clause) });
    if (remainder) this.unhandled.push(remainder);
    return [];
  }

  private parseFind(object: string, clause: string): Parses[] {
    // In the other languages, "find" is the usual verb for a search.
    const isEnglish = /^[a-z]+ /i.test(clause.replace(/^tim /i, ""));
    if (!isEnglish && !findWordMatches(object, PAGE_NOUN)[0]) return this.parseSearch(object, clause);
    if (QUESTION_WORD.test(object) || object.split(" ").length > MAX_NAME_WORDS) return [[]];
    const phrase = object.replace(CURRENT_SITE_PHRASE, " ").trim();
    const text = this.getFallbackQuery(phrase);
    this.findPhrase = text;
    return [parseTargets(phrase, this.goalText).map((target) => ({ action: "open", target, text }))];
  }

  /** The text for the site's search, if `phrase` is a short name and nothing else. */
  private getFallbackQuery(phrase: string): string | undefined {
    const name = stripStopWords(phrase);
    const { queries, remainder } = parseSearchQuery(name, this.goalText);
    return isLiteralText(name) && !remainder && name.split(" ").length <= MAX_SEARCH_FALLBACK_WORDS
      ? queries[0]
      : undefined;
  }

  private parseOpen(verb: "open" | "click", object: string, clause: string): Parses {
    const [, key, keySuffix] = KEY_NAME.exec(object) ?? [];
    if (key && (keySuffix || (/^press/i.test(clause) && !/^(?:home|end)$/i.test(key))))
      return [{ action: "press", target: { focused: true }, key: key.replace(" ", "") }];
    const targets = parseTargets(object, this.goalText);
    if (verb === "click") return targets.map((target) => ({ action: "click", target }));
    const text = PAGE_NOUN.test(object) && !QUESTION_WORD.test(object) ? this.getFallbackQuery(object) : undefined;
    return targets.map((target) => ({ action: "open", target, text }));
  }

  /** Parses a reference to a search result. Can replace the previous step with a search. */
  private parseResult(object: string): Parses | undefined {
    const { ordinal, remainder } = extractOrdinal(object);
    const hasResultNoun = RESULT_NOUN.test(remainder);
    const qualifier = stripStopWords(
      stripStopWords(remainder.replace(RESULT_NOUN, " ").replace(/\b(?:in|from|of) the\s*$|\bits\b/i, "")),
    );
    if (!RESULT_REFERENCE.test(qualifier)) {
      const name = listVariants(qualifier, this.goalText).at(-1);
      return hasResultNoun && !ordinal ? [{ action: "open_result", name }] : undefined;
    }
    const previous = this.steps.at(-1);
    // In "find X and open the first result", "find" means "search for".
    if (previous?.action === "open" && previous.text && previous.text === this.findPhrase)
      this.steps.splice(-1, 1, { action: "search", text: previous.text, clause: previous.clause });
    // "Choose First class" names an option, unless it directly follows a search.
    const isAfterSearch =
      /^(?:search|submit|sort|next_page)$/.test(this.steps.at(-1)?.action ?? "") ||
      (this.lastVerb !== "choose" && this.steps.some(({ action }) => action === "search" || action === "type"));
    return hasResultNoun || isAfterSearch ? [{ action: "open_result", index: ordinal }] : undefined;
  }
}

/** `siteUrl` is the first site that a clause names with a phrase such as "on Facebook". */
export function compileGoal(goal: string, sites: SiteRegistry, values = {}): CompiledGoal & { siteUrl?: string } {
  const { steps, unhandled, siteUrl } = new GoalCompiler(goal, sites, values);
  return { steps, unhandled, siteUrl };
}
