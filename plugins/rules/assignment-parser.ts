import type { NamedTarget, Operation } from "../../src/core/index.ts";
import { type GoalText, QUOTE_PLACEHOLDER } from "../../src/text/index.ts";
import { isLiteralText } from "./query-parser.ts";
import { listSplits, listVariants, parseTargets, stripStopWords } from "./target-parser.ts";
import { CONTAINER_SEPARATOR, FIELD_VALUE_SEPARATOR, VALUE_FIELD_SEPARATOR } from "./vocabulary.ts";

const MAX_SPLIT_WORDS = 8;
const ANY_TEXT_FIELD: NamedTarget = { role: "textbox", name: "" };

const LETTER_CASE =
  /(?<=[\ue000-\uefff]) ?(?:in (?:all )?(?:(lower) ?case|upper ?case|capitals?)(?: letters)?|(?:เป็น|ด้วย)ตัวพิมพ์(?:(เล็ก)|ใหญ่)|bằng chữ (?:(thường)|(?:in )?hoa))/i;

/** Splits "A in X and B in Y", or 'the name "A" and the city "B"', into one phrase per field. */
export function splitAssignments(phrase: string): string[] {
  const parts = phrase.split(/\s*(?:, (?:and )?| and |และ| và )\s*/u);
  const isAssignment = (part: string) =>
    /\S [\ue000-\uefff]/.test(part) ||
    [VALUE_FIELD_SEPARATOR, FIELD_VALUE_SEPARATOR].some((separator) => listSplits(part, separator).length > 0);
  if (parts.length < 2 || !parts.every(isAssignment)) return [phrase];
  // Each part has named its own field, so a closing "into the text fields" adds nothing.
  return parts.map((part) =>
    part.replace(/(?<=\S [\ue000-\uefff]) in(?:to)? the (?:text )?(?:fields|boxes|form)$/i, ""),
  );
}

/** Lists the parses of `phrase`, most likely first. `fieldPhrase` is set when the field precedes the verb. */
export function parseAssignments(
  phrase: string,
  fieldPhrase: string | undefined,
  action: "type" | "choose",
  goalText: GoalText,
): Operation[] {
  const letterCase = LETTER_CASE.exec(phrase);
  if (letterCase) {
    const convert = (text: string) => (letterCase.slice(1).some(Boolean) ? text.toLowerCase() : text.toUpperCase());
    return parseAssignments(phrase.replace(LETTER_CASE, ""), fieldPhrase, action, goalText).map((parse) =>
      "text" in parse && parse.text ? { ...parse, text: convert(parse.text) } : parse,
    );
  }
  const isOption = action === "choose";
  function parseValue(value: string): string[] {
    if (isOption) return listVariants(value, goalText);
    const quotation = /^(?:the (?:text|word|value|number) |คำว่า ?)?([\ue000-\uefff])$/i.exec(value)?.[1];
    if (quotation) return [goalText.restore(quotation)];
    // "The city name" describes a value, and must not be typed.
    const isLiteral =
      value.search(QUOTE_PLACEHOLDER) < 0 && isLiteralText(value) && !/^(?:the|an?) | and \p{Ll}+ /u.test(value);
    return isLiteral ? [value] : [];
  }
  const createOperations = (field: string, value: string): Operation[] =>
    parseValue(value).flatMap((text) => parseTargets(field, goalText).map((target) => ({ action, target, text })));
  if (fieldPhrase) return createOperations(fieldPhrase, phrase);

  const words = phrase.split(" ");
  const joinWords = (start: number, end?: number) => words.slice(start, end).join(" ");
  const splitIndexes = [...words.keys()].slice(1, MAX_SPLIT_WORDS);
  const separated = [
    ...listSplits(phrase, isOption ? CONTAINER_SEPARATOR : VALUE_FIELD_SEPARATOR)
      .reverse()
      .flatMap(({ before, after }) => createOperations(after, before)),
    ...listSplits(phrase, FIELD_VALUE_SEPARATOR).flatMap(({ before, after }) => createOperations(before, after)),
  ];
  // "Enter city Hanoi" and "choose size M" have no separator.
  const adjacent = splitIndexes.flatMap((index) => [
    ...(isOption || (separated.length === 0 && !/ into /i.test(phrase))
      ? createOperations(joinWords(0, index), joinWords(index))
      : []),
    ...(isOption ? createOperations(joinWords(index), joinWords(0, index)) : []),
  ]);
  if (isOption) {
    const [literal, ...reduced] = parseValue(phrase).map((text): Operation => ({ action, text }));
    return [...(literal ? [literal] : []), ...separated, ...reduced, ...adjacent];
  }
  const bareValues = stripStopWords(phrase).length === 1 ? parseValue(phrase) : [];
  return [
    ...separated,
    ...bareValues.map((text): Operation => ({ action, target: ANY_TEXT_FIELD, text })),
    ...adjacent,
  ];
}
