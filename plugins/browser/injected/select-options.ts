import type { ActionabilityError } from "../../../src/core/index.ts";
import { foldText, hasPhrase, normalizeText, truncateText } from "../../../src/text/index.ts";
import { getAccessibleName } from "./accessible-name.ts";
import { createNotOperableError, dispatchChangeEvents, focusElement } from "./fields.ts";
import { collapseWhitespace } from "./flat-tree.ts";

const MAX_OPTIONS = 300;
const MAX_LISTED_OPTIONS = 30;
const MAX_LABEL_CHARS = 80;

interface NamedOption {
  option: HTMLOptionElement;
  label: string;
  group: string;
  /** `label`, followed by the group or the ordinal if an option with another value has the same label. */
  name: string;
}

export function getOptionGroupName(option: Element): string {
  const group = option.closest('optgroup,[role="group"]');
  if (!group) return "";
  return group instanceof HTMLOptGroupElement ? collapseWhitespace(group.label) : getAccessibleName(group);
}

function listNamedOptions(select: HTMLSelectElement, maxCount = Infinity): NamedOption[] {
  const options = Iterator.from(select.options)
    .filter((option) => !option.matches(":disabled"))
    .take(maxCount)
    .map((option) => {
      const label = collapseWhitespace(option.label);
      return { option, label, group: getOptionGroupName(option), name: truncateText(label, MAX_LABEL_CHARS) };
    })
    .toArray();
  for (const duplicates of Map.groupBy(options, ({ label }) => label).values()) {
    if (new Set(duplicates.map(({ option }) => option.value)).size < 2) continue;
    const optionsByGroup = Map.groupBy(duplicates, ({ group }) => group);
    duplicates.forEach((duplicate, index) => {
      const ordinal = duplicate.group && optionsByGroup.get(duplicate.group)?.length === 1 ? "" : index + 1;
      duplicate.name += ` (${[duplicate.group, ordinal].filter(Boolean).join(", ")})`;
    });
  }
  return options;
}

export const listOptionNames = (select: HTMLSelectElement): string[] =>
  listNamedOptions(select, MAX_OPTIONS).map(({ name }) => name);

const removeSeparators = (text: string) => foldText(text).replace(/[^\p{L}\p{M}\p{N}]/gu, "");

/** From strictest to loosest. A group can precede or follow the label, with any separator. */
function createMatchers(query: string): ((option: NamedOption) => boolean)[] {
  const [normalized, folded, bare] = [normalizeText(query), foldText(query), removeSeparators(query)];
  return [
    ({ label, name }) => label === query || name === query,
    ({ label, name }) => normalizeText(label) === normalized || normalizeText(name) === normalized,
    ({ option }) => option.value === query,
    ({ label }) => foldText(label) === folded,
    ({ label, group }) => group !== "" && [group + label, label + group].map(removeSeparators).includes(bare),
    ({ label }) => hasPhrase(normalizeText(label), normalized),
  ];
}

export function selectOption(element: Element, query: string): ActionabilityError | undefined {
  if (!(element instanceof HTMLSelectElement)) return createNotOperableError("it is not a list of options");
  const options = listNamedOptions(element);
  const matchLists = createMatchers(query)
    .values()
    .map((matcher) => options.filter(matcher));
  const matches = matchLists.find(({ length }) => length > 0) ?? [];
  const [match] = matches;
  const listed = (match ? matches : options).slice(0, MAX_LISTED_OPTIONS);
  const names = listed.map(({ name }) => JSON.stringify(name)).join(", ");
  if (!match) return { errorCode: "not_found", detail: `it has no such option; it has ${names}` };
  if (matches.some(({ name }) => name !== match.name)) {
    const candidates = listed.map(({ name, group }) => ({ role: "option", name, context: group || undefined }));
    return { errorCode: "ambiguous", detail: `several options that match: ${names}`, candidates };
  }
  focusElement(element);
  match.option.selected = true;
  dispatchChangeEvents(element);
  return undefined;
}
