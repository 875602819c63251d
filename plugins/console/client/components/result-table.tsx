import type { Counts, ResultSummary, TaskView } from "../../views/index.ts";
import { sumCounts } from "../../views/statuses.ts";
import { capitalizeText, formatDuration, formatIdentifier, formatNumber } from "../format.ts";
import { formatHref, type Route, setParameters } from "../route.ts";
import { BottomPager } from "./bottom-pager.tsx";
import { ExternalLink } from "./external-link.tsx";
import { Pager } from "./pager.tsx";
import { formatStatusCount, sortCounts } from "./progress.tsx";
import { SearchBox } from "./search-box.tsx";
import { getTone, StatusBadge } from "./status-badge.tsx";
import { Table } from "./table.tsx";
import { TargetName } from "./target-name.tsx";

function StatusFilter({ counts, parameters: { status, answer } }: { counts: Counts } & Pick<Route, "parameters">) {
  const selectStatus = (name?: string) => () => setParameters({ status: name, answer: undefined, offset: undefined });
  // The selected status stays listed after its last result has moved on.
  const entries = sortCounts(status ? { [status]: 0, ...counts } : counts);
  return (
    <fieldset class="filters" aria-label="Filter by status">
      <button type="button" aria-pressed={!status && !answer} onClick={selectStatus()}>
        All {formatNumber(sumCounts(counts))}
      </button>
      {entries.map(([name, count]) => (
        <button key={name} type="button" aria-pressed={name === status} onClick={selectStatus(name)}>
          <span class={`dot ${getTone(name)}`} />
          {formatStatusCount(name, count)}
        </button>
      ))}
      {answer && (
        <button type="button" aria-pressed onClick={selectStatus()}>
          Same answer
        </button>
      )}
    </fieldset>
  );
}

function ResultRow({ id, name, targetId, status, kind, summary, answer, url, elapsedMs }: ResultSummary) {
  return (
    <tr>
      <td>
        <TargetName name={name} targetId={targetId} href={formatHref(`tasks/${id}`)} />
      </td>
      <td>
        <StatusBadge status={status} /> {kind && <small>{formatIdentifier(kind)}</small>}
      </td>
      <td class="wide last">
        <div class="clamp" dir="auto">
          {(status === "done" && answer) || summary}
        </div>
        {url && (
          <small class="line">
            <ExternalLink url={url} />
          </small>
        )}
      </td>
      <td>{elapsedMs !== undefined && <small>{formatDuration(elapsedMs)}</small>}</td>
    </tr>
  );
}

export function ResultTable({ view, parameters }: { view: TaskView } & Pick<Route, "parameters">) {
  const { task, results, targetNoun } = view;
  if (!results) return null;
  const title = `${capitalizeText(targetNoun)}s`;
  const pager = <Pager label={`Pages of ${targetNoun}s`} parameter="offset" page={results} />;
  return (
    <section aria-label={title}>
      <div class="toolbar">
        <h2>{title}</h2>
        {pager}
      </div>
      <div class="toolbar">
        <StatusFilter counts={task.counts} parameters={parameters} />
        <SearchBox label="Search names and results" query={parameters.query} />
      </div>
      <Table
        label={title}
        columns={{ [capitalizeText(targetNoun)]: "22%", Status: "16%", Result: "auto", Time: "90px" }}
      >
        {results.items.map((result) => (
          <ResultRow key={result.id} {...result} />
        ))}
      </Table>
      <BottomPager pageKey={results.offset}>{pager}</BottomPager>
      {results.total === 0 && <p class="empty">No {targetNoun} matches.</p>}
    </section>
  );
}
