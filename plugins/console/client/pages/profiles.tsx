import type { SessionSummary, SessionsView } from "../../views/index.ts";
import { runAction } from "../api.ts";
import { ActionButton } from "../components/action-button.tsx";
import { ExternalLink } from "../components/external-link.tsx";
import { LoadStatus } from "../components/load-status.tsx";
import { PageHeading } from "../components/page-heading.tsx";
import { Pager } from "../components/pager.tsx";
import { SearchBox } from "../components/search-box.tsx";
import { StatusBadge } from "../components/status-badge.tsx";
import { Table } from "../components/table.tsx";
import { TargetName } from "../components/target-name.tsx";
import { formatHref, type Route } from "../route.ts";
import { selectRows } from "../row-selection.ts";
import { useResource } from "../use-resource.ts";
import { useRetainedRows } from "../use-retained-rows.ts";

function SessionRow({ session, onStop }: { session: SessionSummary & { isRemoved: boolean }; onStop(): void }) {
  const { key, name, targetId, driverName, status, url, task, stopEffect, isRemoved } = session;
  function stopSession(): Promise<string> {
    onStop();
    return runAction(`sessions/${key}/stop`);
  }
  return (
    <tr>
      <td>
        <TargetName name={name} targetId={targetId} />
        <small class="line">{driverName}</small>
      </td>
      <td>
        <StatusBadge status={isRemoved ? "stopped" : status} />
      </td>
      <td class="wide">
        <div class="line">{task && <a href={formatHref(`tasks/${task.id}`)}>{task.objective}</a>}</div>
        <small class="line">{url && <ExternalLink url={url} />}</small>
      </td>
      <td class="wide">
        {stopEffect && (
          <ActionButton label={`Stop ${name}`} hint={stopEffect} isDisabled={isRemoved} onAction={stopSession}>
            Stop
          </ActionButton>
        )}
      </td>
    </tr>
  );
}

export function ProfilesPage({ parameters }: Pick<Route, "parameters">) {
  const resource = useResource<SessionsView>("sessions");
  const { rows, retainRows, hoverHandlers } = useRetainedRows(resource.data?.sessions ?? []);
  const { page } = selectRows(rows, parameters, ({ name, targetId, url }) => [name, targetId, url]);
  return (
    <>
      <PageHeading title="Open profiles, phones and browsers" />
      <div class="toolbar">
        <SearchBox label="Search names and URLs" query={parameters.query} />
        <Pager label="Pages of profiles" parameter="offset" page={page} />
      </div>
      <LoadStatus resource={resource} />
      {page.items.length > 0 && (
        <Table
          label="Profiles"
          {...hoverHandlers}
          columns={{ Name: "22%", Status: "120px", "Last task and page": "auto", Action: "30%" }}
        >
          {page.items.map((session) => (
            <SessionRow key={session.key} session={session} onStop={() => retainRows([session.key])} />
          ))}
        </Table>
      )}
      {resource.data && page.total === 0 && (
        <p class="empty">{rows.length > 0 ? "Nothing matches." : "Nothing is open."}</p>
      )}
    </>
  );
}
