/** Summaries of many results, in which the targets that agree share one entry. */
import type { ResultRecord, TaskRecord } from "../runtime/index.ts";
import { countJsonBytes, fitItems, fitPageOfItems, fitText, getRemainingBytes } from "../util/index.ts";

/** A larger group of targets continues in further entries, so that it cannot displace the other groups. */
const MAX_LABEL_LIST_BYTES = 3200;
const MIN_ANSWER_BYTES = 240;
const MAX_SUMMARY_BYTES = 160;

const getListField = ({ target_field = "target" }: TaskRecord) => `${target_field}s`;

const listLabels = (results: ResultRecord[]) => results.flatMap(({ label }) => label ?? []);

/** The largest group comes first. */
const groupResults = (results: ResultRecord[], getKey: (result: ResultRecord) => string) =>
  [...Map.groupBy(results, getKey).values()].sort((left, right) => right.length - left.length);

function splitLabels(labels: string[]): string[][] {
  const head = fitPageOfItems(labels, MAX_LABEL_LIST_BYTES);
  return head.length === labels.length ? [head] : [head, ...splitLabels(labels.slice(head.length))];
}

/** An answer from a result that is not `done` may be of the wrong page, so its entry has the status. */
export function listAnswers(task: TaskRecord, results: ResultRecord[]) {
  const answered = results.filter(({ answer }) => answer !== undefined);
  const entriesByGroup = groupResults(answered, ({ status, answer }) => `${status} ${answer}`).map((group) => {
    const [{ answer: text = "", status } = { status: "done" }] = group;
    return splitLabels(listLabels(group)).map((labels) => ({
      [getListField(task)]: labels,
      text,
      status: status === "done" ? undefined : status,
      count: labels.length < group.length ? group.length : undefined,
    }));
  });
  return [
    ...entriesByGroup.flatMap((entries) => entries.slice(0, 1)),
    ...entriesByGroup.flatMap((entries) => entries.slice(1)),
  ];
}

type Answer = ReturnType<typeof listAnswers>[number];

/** The leading answers, each shortened to an equal share of `bytes`. */
export function fitAnswers(answers: Answer[], bytes: number) {
  if (countJsonBytes(answers) <= bytes) return answers;
  const withoutText = answers.map((answer) => ({ ...answer, text: "", truncated: true }));
  const textBytes = Math.max(MIN_ANSWER_BYTES, getRemainingBytes(bytes, withoutText) / answers.length);
  const shortened = answers.map((answer) => {
    const text = fitText(answer.text, textBytes);
    return text === answer.text ? answer : { ...answer, text, truncated: true };
  });
  return fitPageOfItems(shortened, bytes);
}

/** The results that ended without `done`, by cause. `count` is set if not every target could be named. */
export function listAttentionGroups(task: TaskRecord, results: ResultRecord[], bytes: number) {
  const unsuccessful = results.filter(({ status }) => status !== "done" && status !== "running");
  const groups = groupResults(unsuccessful, ({ status, kind, code }) => `${status} ${kind} ${code}`);
  let remainingBytes = bytes;
  // The smallest groups come first, and pass what they do not need on to the larger ones.
  const entries = groups.toReversed().map((group, index) => {
    const [first] = group;
    const cause = { status: first?.status, kind: first?.kind, code: first?.code };
    const summary = fitText(first?.summary ?? "", MAX_SUMMARY_BYTES);
    const share = remainingBytes / (groups.length - index);
    const labels = fitItems(listLabels(group), getRemainingBytes(share, cause, summary, 50));
    const entry = {
      ...cause,
      summary,
      [getListField(task)]: labels,
      count: labels.length < group.length ? group.length : undefined,
    };
    remainingBytes = getRemainingBytes(remainingBytes, entry, 1);
    return entry;
  });
  return entries.length > 0 ? fitItems(entries.reverse(), bytes + 100) : undefined;
}
