/** Sets a read-only date field through the calendar that it opens. */
import type { ActingContext, Control } from "../../src/core/index.ts";
import { createClickAction, LookupFailure } from "../../src/runtime/index.ts";
import { createContainsPattern, normalizeText, splitIdentifier } from "../../src/text/index.ts";
import { describeControl } from "../../src/util/index.ts";
import { parseDates, parseMonthCaption } from "./dates.ts";
import { getSingleItem, refreshControl } from "./target-lookup.ts";

const MAX_MONTH_CHANGES = 36;
const PAGE_OPTIONS = { inDocumentOrder: true, controls: 2000, textChars: 100_000 };
const NEXT_MONTH = createContainsPattern("next", "ถัดไป", "sau|tiếp");
const PREVIOUS_MONTH = createContainsPattern("prev(?:ious)?", "ก่อน|ย้อน", "trước");

const listNumbers = (text: string) => text.match(/\d+/g)?.map(Number).join();

/** `dates` are the readings of `text`. If there are two, the field must show the numbers in the order of `text`. */
export const showsDate = ({ value = "" }: Control, text: string, dates: string[]): boolean =>
  dates.length > 1 ? listNumbers(value) === listNumbers(text) : parseDates(value).some((date) => date === dates[0]);

function findDayControl(controls: Control[], date: string, months: string[]): Control | undefined {
  const day = Number(date.slice(8));
  const labeled = controls.find(({ name }) => getSingleItem(parseDates(name)) === date);
  const numbered = controls.filter(({ name }) => normalizeText(name) === String(day));
  // A cell and the link in it have the same name.
  const days = numbered.filter(({ role }) => role === numbered.at(-1)?.role);
  if (labeled || months.length === 1) {
    // The grid can start and end with days of the adjacent months.
    return labeled ?? days.at(day <= 15 ? 0 : -1);
  }
  return days.length === months.length ? days[months.indexOf(date.slice(0, 7))] : undefined;
}

async function pickDate(field: Control, date: string, context: ActingContext): Promise<void> {
  const before = await context.observePage(PAGE_OPTIONS);
  const [oldLines, oldRefs] = [new Set(before.text.split("\n")), new Set(before.controls.map(({ ref }) => ref))];
  await context.act(createClickAction(field));
  let previousMonth: string | undefined;
  for (let changeCount = 0; changeCount <= MAX_MONTH_CHANGES; changeCount++) {
    const page = await context.observePage(PAGE_OPTIONS);
    const controls = page.controls.filter(({ ref, disabled }) => !oldRefs.has(ref) && !disabled);
    const months = page.text
      .split("\n")
      .flatMap((line) => (!oldLines.has(line) && parseMonthCaption(line)?.slice(0, 7)) || []);
    const [firstMonth] = months;
    if (!firstMonth || firstMonth === previousMonth) break;
    previousMonth = firstMonth;
    const isShown = months.includes(date.slice(0, 7));
    const direction = date > firstMonth ? NEXT_MONTH : PREVIOUS_MONTH;
    const isMonthButton = ({ name, traits }: Control) => {
      const label = `${normalizeText(name)} ${splitIdentifier(traits.hints)}`;
      return direction.test(label) && !/year|ปี|năm/.test(label);
    };
    const control = isShown ? findDayControl(controls, date, months) : controls.find(isMonthButton);
    if (!control) break;
    await context.act(createClickAction(control));
    if (isShown) return;
  }
  throw new LookupFailure("not_found", `The ${describeControl(field)} is read-only, and no calendar offers ${date}.`);
}

/** Tries the second of `dates` if the field's format shows that it is the one that `text` means. */
export async function performDatePick(field: Control, text: string, dates: string[], context: ActingContext) {
  const [date = "", swappedDate] = dates;
  await pickDate(field, date, context);
  const updated = swappedDate && (await refreshControl(field, context));
  if (updated && !showsDate(updated, text, dates) && parseDates(updated.value ?? "").length > 1)
    await pickDate(updated, swappedDate, context);
}
