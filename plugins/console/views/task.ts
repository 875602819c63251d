import { getSearchText, type PluginHost, type ResultRecord } from "../../../src/runtime/index.ts";
import { foldText } from "../../../src/text/index.ts";
import { listSources } from "./output.ts";
import { slicePage } from "./paging.ts";
import { getLiveResult, getResultDetail, getTargetName, summarizeResult } from "./result.ts";
import { getResultStatus } from "./statuses.ts";
import { summarizeTask } from "./task-list.ts";

const RESULT_PAGE_SIZE = 50;
const ANSWER_PAGE_SIZE = 5;
const SOURCE_PAGE_SIZE = 5;
const MAX_NAMES_PER_ANSWER = 5;

interface TaskQuery {
  query?: string;
  status?: string;
  /** The index of a result. It selects the results with the same answer. */
  answer?: number;
  offset: number;
  answerOffset: number;
  sourceOffset: number;
}

/** An answer from a result that is not `done` may be of the wrong page, so the status is part of the key. */
const getAnswerKey = ({ status, answer }: ResultRecord) => `${status} ${answer}`;

function listAnswerGroups(results: ResultRecord[]) {
  const answered = results.filter(({ answer }) => answer !== undefined);
  const groups = [...Map.groupBy(answered, getAnswerKey).values()].sort((left, right) => right.length - left.length);
  return groups.flatMap((group) =>
    group.slice(0, 1).map((first) => ({
      resultIndex: first.index,
      text: first.answer,
      status: getResultStatus(first),
      count: group.length,
      names: group.slice(0, MAX_NAMES_PER_ANSWER).map((result) => getTargetName(result).name),
    })),
  );
}

/** Every target's best source precedes any second-best one. */
const listAllSources = (results: ResultRecord[]) =>
  results
    .flatMap((result) => {
      const reader = { id: result.task_id, name: getTargetName(result).name };
      return listSources(result).map((source, rank) => ({ ...source, rank, reader }));
    })
    .sort((left, right) => left.rank - right.rank);

function filterResults(results: ResultRecord[], { query = "", status, answer }: TaskQuery): ResultRecord[] {
  const foldedQuery = foldText(query);
  const sample = results.find(({ index }) => index === answer);
  return results.filter(
    (result) =>
      (!status || getResultStatus(result) === status) &&
      (!sample || getAnswerKey(result) === getAnswerKey(sample)) &&
      (!foldedQuery || foldText(getSearchText(result)).includes(foldedQuery)),
  );
}

function getResultPage(host: PluginHost, results: ResultRecord[], query: TaskQuery) {
  const page = slicePage(filterResults(results, query), query.offset, RESULT_PAGE_SIZE);
  return { ...page, items: page.items.map((result) => summarizeResult(getLiveResult(host, result) ?? result)) };
}

/** `id` is a task's or a result's. The view has `result` if it names exactly one, else the three lists. */
export function getTaskView(host: PluginHost, id: string, query: TaskQuery) {
  const task = host.taskStore.getTask(id);
  const results = host.taskStore.listResults(task.task_id);
  const selected = results.find(({ task_id }) => task_id === id);
  const isBatch = !selected && results.length > 0;
  return {
    task: summarizeTask(host, task),
    targetNoun: task.target_field?.replace(/_id$/, "") ?? "target",
    result: selected && getResultDetail(host, task.task_id, selected),
    results: isBatch ? getResultPage(host, results, query) : undefined,
    sources: isBatch ? slicePage(listAllSources(results), query.sourceOffset, SOURCE_PAGE_SIZE) : undefined,
    answers: isBatch ? slicePage(listAnswerGroups(results), query.answerOffset, ANSWER_PAGE_SIZE) : undefined,
  };
}

export type TaskView = ReturnType<typeof getTaskView>;
