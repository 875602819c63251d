import type { TaskListView } from "../../views/index.ts";
import { sumCounts } from "../../views/statuses.ts";
import { BottomPager } from "../components/bottom-pager.tsx";
import { LoadStatus } from "../components/load-status.tsx";
import { PageHeading } from "../components/page-heading.tsx";
import { PageButton } from "../components/pager.tsx";
import { formatCounts, ProgressBar } from "../components/progress.tsx";
import { SearchBox } from "../components/search-box.tsx";
import { StatusBadge } from "../components/status-badge.tsx";
import { Table } from "../components/table.tsx";
import { TargetName } from "../components/target-name.tsx";
import { Time } from "../components/time.tsx";
import { formatCount, formatDuration, formatIdentifier } from "../format.ts";
import { formatHref, type Route, setParameters } from "../route.ts";
import { useResource } from "../use-resource.ts";

const STATUSES =
  "running done escalated blocked quarantined stuck max_steps timeout disconnected failed cancelled interrupted".split(
    " ",
  );

/** The store pages in one direction, so the way back is remembered. A page opened by its URL leads to the first. */
const previousCursors = new Map<string | undefined, string | undefined>();

function TaskRow({
  id,
  objective,
  tool,
  status,
  counts,
  rowCount,
  startedAt,
  elapsedMs,
  result,
}: TaskListView["tasks"][number]) {
  return (
    <tr>
      <td class="wide">
        <a class="clamp" href={formatHref(`tasks/${id}`)} dir="auto">
          {objective || tool}
        </a>
        <small>{rowCount > 0 ? `${tool} · ${formatCount(rowCount, "row")}` : tool}</small>
      </td>
      <td>
        <StatusBadge status={status} />
      </td>
      <td class="wide last">
        {result && (
          <>
            <div class="line">
              <TargetName {...result} />
            </div>
            <small class="line" dir="auto">
              {result.summary}
            </small>
          </>
        )}
        {sumCounts(counts) > 1 && (
          <>
            <ProgressBar counts={counts} />
            <small>{formatCounts(counts)}</small>
          </>
        )}
      </td>
      <td>
        <Time value={startedAt} />
      </td>
      <td>{elapsedMs !== undefined && <small>{formatDuration(elapsedMs)}</small>}</td>
    </tr>
  );
}

function CursorPager({ before, nextCursor }: { before?: string; nextCursor?: string }) {
  if (!before && !nextCursor) return null;
  const goTo = (cursor?: string) => setParameters({ before: cursor });
  function goToOlder(): void {
    previousCursors.set(nextCursor, before);
    goTo(nextCursor);
  }
  return (
    <nav class="pager" aria-label="Pages of tasks">
      <PageButton label="Newest" isEnabled={Boolean(before)} onSelect={() => goTo()} />
      <PageButton label="Newer" isEnabled={Boolean(before)} onSelect={() => goTo(previousCursors.get(before))} />
      <PageButton label="Older" isEnabled={Boolean(nextCursor)} onSelect={goToOlder} />
    </nav>
  );
}

/** A filter may scan every stored task, so it is repeated less often unless a match is running. */
const hasNoRunningTask = ({ tasks }: TaskListView) => !tasks.some(({ isRunning }) => isRunning);

export function TaskListPage({ parameters: { query, status, before } }: Pick<Route, "parameters">) {
  const isSettled = query || (status && status !== "running") ? hasNoRunningTask : undefined;
  const resource = useResource<TaskListView>("tasks", { query, status, before }, isSettled);
  const { data } = resource;
  const pager = <CursorPager before={before} nextCursor={data?.nextCursor} />;
  return (
    <>
      <PageHeading title="Tasks" />
      <div class="toolbar">
        <SearchBox label="Search objectives, profiles and results" query={query} />
        <select
          aria-label="Status"
          value={status ?? ""}
          onChange={(event) => setParameters({ status: event.currentTarget.value, before: undefined })}
        >
          <option value="">Any status</option>
          {STATUSES.map((name) => (
            <option key={name} value={name}>
              {formatIdentifier(name)}
            </option>
          ))}
        </select>
        {pager}
      </div>
      <LoadStatus resource={resource} />
      {data && data.tasks.length > 0 && (
        <Table
          label="Tasks"
          columns={{ Objective: "auto", Status: "120px", Progress: "26%", Started: "190px", Time: "90px" }}
        >
          {data.tasks.map((task) => (
            <TaskRow key={task.id} {...task} />
          ))}
        </Table>
      )}
      <BottomPager pageKey={before}>{pager}</BottomPager>
      {data?.tasks.length === 0 && (
        <p class="empty">
          {query || status || before ? "No task matches." : "No tasks yet. Each one that a host starts appears here."}
        </p>
      )}
    </>
  );
}
