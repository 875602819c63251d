import { useState } from "preact/hooks";
import type { QuarantinedProfile, QuarantineView } from "../../views/index.ts";
import { runAction } from "../api.ts";
import { ActionButton } from "../components/action-button.tsx";
import { LoadStatus } from "../components/load-status.tsx";
import { PageHeading } from "../components/page-heading.tsx";
import { Pager } from "../components/pager.tsx";
import { SearchBox } from "../components/search-box.tsx";
import { StatusBadge } from "../components/status-badge.tsx";
import { Table } from "../components/table.tsx";
import { TargetName } from "../components/target-name.tsx";
import { Time } from "../components/time.tsx";
import { formatNumber } from "../format.ts";
import { type Route, setParameters } from "../route.ts";
import { selectRows } from "../row-selection.ts";
import { useResource } from "../use-resource.ts";
import { useRetainedRows } from "../use-retained-rows.ts";

interface ProfileRowProps {
  profile: QuarantinedProfile & { isRemoved: boolean };
  isSelected: boolean;
  onToggle(): void;
  onRelease(): Promise<string>;
}

function ProfileRow({ profile, isSelected, onToggle, onRelease }: ProfileRowProps) {
  const { name, profileId, issueGroup, reason, since, movedTo, isRemoved } = profile;
  return (
    <tr>
      <td>
        <label>
          <input type="checkbox" checked={isSelected && !isRemoved} disabled={isRemoved} onChange={onToggle} />{" "}
          <TargetName name={name} targetId={profileId} />
        </label>
      </td>
      <td>
        <StatusBadge status={isRemoved ? "released" : "quarantined"} />
      </td>
      <td class="wide">
        <div>{reason}</div>
        <small>
          {movedTo ? `${issueGroup}, moved to ${movedTo}` : issueGroup} · <Time value={since} />
        </small>
      </td>
      <td class="wide">
        <ActionButton label={`Release ${name}`} isDisabled={isRemoved} onAction={onRelease}>
          Release
        </ActionButton>
      </td>
    </tr>
  );
}

function IssueFilter({ profiles, issue = "" }: { profiles: QuarantinedProfile[]; issue?: string }) {
  const groups = new Set([...profiles.map(({ issueGroup }) => issueGroup), issue].filter(Boolean).sort());
  return (
    <select
      aria-label="Issue"
      value={issue}
      onChange={(event) => setParameters({ issue: event.currentTarget.value, offset: undefined })}
    >
      <option value="">Any issue</option>
      {[...groups].map((group) => (
        <option key={group}>{group}</option>
      ))}
    </select>
  );
}

export function QuarantinePage({ parameters }: Pick<Route, "parameters">) {
  const resource = useResource<QuarantineView>("quarantine");
  const { rows, retainRows, hoverHandlers } = useRetainedRows(resource.data?.profiles ?? []);
  const [selectedKeys, setSelectedKeys] = useState(new Set<string>());
  const inGroup = rows.filter(({ issueGroup }) => !parameters.issue || issueGroup === parameters.issue);
  const { matches, page } = selectRows(inGroup, parameters, ({ name, profileId, reason }) => [name, profileId, reason]);
  const releasable = matches.filter(({ isRemoved }) => !isRemoved);
  // A profile that the filters hide is never released.
  const selected = releasable.filter(({ key }) => selectedKeys.has(key));
  const areAllSelected = selected.length > 0 && selected.length === releasable.length;
  const toggleAll = () => setSelectedKeys(new Set(areAllSelected ? [] : releasable.map(({ key }) => key)));

  function releaseProfiles(profiles: QuarantinedProfile[]): Promise<string> {
    retainRows(profiles.map(({ key }) => key));
    return runAction("quarantine/release", { profileIds: profiles.map(({ profileId }) => profileId) });
  }

  const emptyText = resource.data?.isEnabled ? "No profile is quarantined." : "The quarantine plugin is disabled.";
  return (
    <>
      <PageHeading title="Quarantine" />
      <LoadStatus resource={resource} />
      {resource.data && rows.length === 0 && <p class="empty">{emptyText}</p>}
      {rows.length > 0 && (
        <>
          <div class="toolbar">
            <SearchBox label="Search names and reasons" query={parameters.query} />
            <IssueFilter profiles={rows} issue={parameters.issue} />
            <Pager label="Pages of profiles" parameter="offset" page={page} />
          </div>
          <div class="toolbar">
            <label class="select-all">
              <input type="checkbox" checked={areAllSelected} disabled={releasable.length === 0} onChange={toggleAll} />{" "}
              Select all {formatNumber(releasable.length)}
            </label>
            <ActionButton isDisabled={selected.length === 0} onAction={() => releaseProfiles(selected)}>
              Release {formatNumber(selected.length)} selected
            </ActionButton>
          </div>
          <Table
            label="Quarantine"
            {...hoverHandlers}
            columns={{ Profile: "22%", Status: "120px", Reason: "auto", Action: "24%" }}
          >
            {page.items.map((profile) => (
              <ProfileRow
                key={profile.key}
                profile={profile}
                isSelected={selectedKeys.has(profile.key)}
                onToggle={() => setSelectedKeys((keys) => keys.symmetricDifference(new Set([profile.key])))}
                onRelease={() => releaseProfiles([profile])}
              />
            ))}
          </Table>
          {page.total === 0 && <p class="empty">No profile matches.</p>}
        </>
      )}
    </>
  );
}
