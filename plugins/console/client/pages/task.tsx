import type { TaskView } from "../../views/index.ts";
import { sumCounts } from "../../views/statuses.ts";
import { AnswerGroups } from "../components/answer-groups.tsx";
import { CancelButton } from "../components/cancel-button.tsx";
import { Evidence } from "../components/evidence.tsx";
import { ExportButtons } from "../components/export-buttons.tsx";
import { LoadStatus } from "../components/load-status.tsx";
import { PageHeading } from "../components/page-heading.tsx";
import { ProgressBar } from "../components/progress.tsx";
import { ResultOutcome } from "../components/result-outcome.tsx";
import { ResultTable } from "../components/result-table.tsx";
import { RowTable } from "../components/row-table.tsx";
import { SourceList, SourcePage } from "../components/source-list.tsx";
import { StatusBadge } from "../components/status-badge.tsx";
import { StepList } from "../components/step-list.tsx";
import { Time } from "../components/time.tsx";
import { formatCount, formatDuration, formatNumber } from "../format.ts";
import { formatHref, type Route } from "../route.ts";
import { useResource } from "../use-resource.ts";

/** A finished task still changes if its host resumes it. */
const isFinished = ({ task }: TaskView) => !task.isRunning;

function TaskHeader({ id, view: { task, result, targetNoun } }: { id: string; view: TaskView }) {
  const isPartOfTask = id !== task.id;
  const { status, elapsedMs } = (isPartOfTask && result) || task;
  const total = sumCounts(task.counts);
  const { running = 0, queued = 0, cancelled = 0, interrupted = 0 } = task.counts;
  const finishedCount = total - running - queued - cancelled - interrupted;
  return (
    <>
      {isPartOfTask && (
        <a class="clamp" href={formatHref(`tasks/${task.id}`)}>
          Task: <bdi>{task.objective}</bdi>
        </a>
      )}
      <PageHeading title={(isPartOfTask && result?.name) || task.objective || task.tool} />
      <p class="facts">
        <StatusBadge status={status} />
        {!result && total > 0 && (
          <span>{`${formatNumber(finishedCount)} of ${formatCount(total, targetNoun)} finished`}</span>
        )}
        <span>
          Started <Time value={task.startedAt} />
        </span>
        {elapsedMs !== undefined && <span>{formatDuration(elapsedMs)}</span>}
        {!isPartOfTask && task.rowCount > 0 && <span>{formatCount(task.rowCount, "row")}</span>}
        <small>{task.tool}</small>
        <small>{id}</small>
      </p>
      {!result && total > 0 && <ProgressBar counts={task.counts} />}
      <div class="actions">
        {total > 0 && <ExportButtons id={id} />}
        <CancelButton id={id} isRunning={status === "running" || status === "queued"} canCancel={task.canCancel} />
      </div>
      {task.error && <p class={status === "cancelled" ? "notice" : "notice error"}>{task.error}</p>}
    </>
  );
}

/** `id` is a task's, or that of one of its results. */
export function TaskPage({ id, parameters }: { id: string } & Pick<Route, "parameters">) {
  const { rowOffset, ...filters } = parameters;
  const resource = useResource<TaskView>(`tasks/${id}`, filters, isFinished);
  const { data: view } = resource;
  if (!view) return <LoadStatus resource={resource} />;
  const { task, result, targetNoun } = view;
  const resultIndex = id === task.id ? undefined : result?.index;
  return (
    <>
      <TaskHeader id={id} view={view} />
      <LoadStatus resource={resource} />
      {result && <ResultOutcome result={result} targetNoun={targetNoun} />}
      {result && <SourceList sources={result.sources} skipped={result.skipped} />}
      <AnswerGroups answers={view.answers} targetNoun={targetNoun} />
      {task.rowCount > 0 && (
        <RowTable taskId={task.id} resultIndex={resultIndex} offset={rowOffset} rowCount={task.rowCount} />
      )}
      <ResultTable view={view} parameters={parameters} />
      <SourcePage sources={view.sources} />
      {result && <StepList steps={result.steps} />}
      {result && <Evidence evidence={result.evidence} />}
    </>
  );
}
