/** Results with all that is stored about them. One that exceeds a reply continues in the next. */
import type { PluginHost, ResultRecord, TaskRecord } from "../../src/runtime/index.ts";
import { getLabelField, omitLists } from "../../src/tools/index.ts";
import { countJsonBytes, fitText } from "../../src/util/index.ts";

const TEXT_CHUNK_BYTES = 1000;
const MAX_SUMMARY_BYTES = 1200;
/** Among several results, each has only its first links, and no steps. */
const MAX_LINKS_AMONG_SEVERAL = 5;

type Entry = Record<string, unknown> & {
  evidence: { pages: { url: string; title: string; text: string }[]; links: object[]; left_out?: object };
};

/** A part of a result that is never split. */
interface Piece {
  bytes: number;
  addTo(entry: Entry): void;
}

function splitText(text: string): string[] {
  const head = fitText(text, TEXT_CHUNK_BYTES);
  return head.length === text.length ? [head] : [head, ...splitText(text.slice(head.length))];
}

function listPieces({ taskStore }: PluginHost, task: TaskRecord, result: ResultRecord, isOnlyResult: boolean): Piece[] {
  const { name, summary, code, kind, unhandled, url, title, elapsed_ms, cost_usd, output, steps } = result;
  const { pages, links } = taskStore.getEvidence(task.task_id, result.index);
  const shownLinks = isOnlyResult ? links : links.slice(0, MAX_LINKS_AMONG_SEVERAL);
  const fields = {
    name,
    summary: fitText(summary, MAX_SUMMARY_BYTES),
    code,
    kind,
    unhandled,
    ...omitLists(output),
    url,
    title,
    elapsed_ms,
    cost_usd,
  };
  const lists = Object.entries({ ...output, steps: isOnlyResult ? steps : [] }).filter(([, list]) =>
    Array.isArray(list),
  );
  return [
    {
      bytes: countJsonBytes(fields) + 30,
      addTo(entry) {
        Object.assign(entry, fields);
        if (shownLinks.length < links.length) entry.evidence.left_out = { links: links.length - shownLinks.length };
      },
    },
    ...lists.flatMap(([key, list]) =>
      [list].flat().map(
        (item): Piece => ({
          bytes: countJsonBytes(item) + key.length,
          addTo: (entry) => Object.assign(entry, { [key]: [...[entry[key] ?? []].flat(), item] }),
        }),
      ),
    ),
    ...pages.flatMap((page) =>
      splitText(page.text).map(
        (text, index): Piece => ({
          bytes: countJsonBytes(index === 0 ? { ...page, text } : text) + 1,
          addTo({ evidence }) {
            const previous = index > 0 && evidence.pages.at(-1);
            if (previous) previous.text += text;
            else evidence.pages.push({ ...page, text });
          },
        }),
      ),
    ),
    ...shownLinks.map(
      (link): Piece => ({ bytes: countJsonBytes(link) + 1, addTo: ({ evidence }) => evidence.links.push(link) }),
    ),
  ];
}

export interface ResultPosition {
  resultOffset: number;
  pieceOffset: number;
}

/** A result that fits a reply of its own is not split. `next` is undefined after the last result. */
export function pageFullResults(
  host: PluginHost,
  task: TaskRecord,
  results: ResultRecord[],
  start: ResultPosition,
  bytes: number,
): { entries: object[]; next?: ResultPosition } {
  const entries: object[] = [];
  let remainingBytes = bytes;
  for (const [resultOffset, result] of [...results.entries()].slice(start.resultOffset)) {
    let pieceOffset = resultOffset === start.resultOffset ? start.pieceOffset : 0;
    const pieces = listPieces(host, task, result, results.length === 1).slice(pieceOffset);
    const identity = {
      ...getLabelField(task, result),
      status: result.status,
      task_id: result.task_id,
      continued: pieceOffset > 0 || undefined,
    };
    const entry: Entry = { ...identity, evidence: { pages: [], links: [] } };
    // A page that continues repeats its URL and title.
    remainingBytes -= countJsonBytes(entry) + (pieceOffset > 0 ? countJsonBytes([result.url, result.title]) : 0);
    if (entries.length > 0 && pieces.reduce((sum, piece) => sum + piece.bytes, 0) > remainingBytes)
      return { entries, next: { resultOffset, pieceOffset } };
    const finishEntry = () => {
      const { evidence, ...fields } = entry;
      entries.push({ ...fields, evidence });
    };
    for (const [index, piece] of pieces.entries()) {
      remainingBytes -= piece.bytes;
      if (remainingBytes < 0 && index > 0) {
        finishEntry();
        return { entries, next: { resultOffset, pieceOffset } };
      }
      piece.addTo(entry);
      pieceOffset++;
    }
    finishEntry();
  }
  return { entries };
}
