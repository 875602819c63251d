/** What the console's routes return. No view sends a request to a browser or a phone, so a hung one delays none. */
export type { Source } from "./output.ts";
export { getOverviewView, getRefusalsView, type OverviewView, type RefusalsView } from "./overview.ts";
export type { PageRange } from "./paging.ts";
export { getQuarantineView, type QuarantinedProfile, type QuarantineView } from "./quarantine.ts";
export type { ResultDetail, ResultSummary } from "./result.ts";
export { getRowsView, type RowsView } from "./rows.ts";
export { getSessionsView, type SessionSummary, type SessionsView } from "./sessions.ts";
export type { Counts } from "./statuses.ts";
export { getTaskView, type TaskView } from "./task.ts";
export { getTaskListView, type TaskListView } from "./task-list.ts";
