import type { OverviewView } from "../../views/index.ts";
import type { ApiError } from "../api.ts";
import { formatCount, formatNumber, formatUsd } from "../format.ts";
import { formatHref } from "../route.ts";
import type { Resource } from "../use-resource.ts";

function ConnectionAlert({ error }: { error: ApiError }) {
  return (
    <p class="notice error" role="alert">
      {error.message} This is its last known state.{" "}
      {error.kind === "unauthorized" && (
        <button type="button" onClick={() => location.reload()}>
          Enter the token
        </button>
      )}
    </p>
  );
}

/** It is sticky, so that a lost connection is on screen at any scroll position. */
export function Header({ path, overview: { data, error } }: { path: string; overview: Resource<OverviewView> }) {
  const sections = [
    { path: "tasks", label: "Tasks", count: data?.runningTaskCount, suffix: " running" },
    { path: "profiles", label: "Profiles", count: data?.sessionCount },
    { path: "quarantine", label: "Quarantine", count: data?.quarantineCount },
    { path: "refusals", label: "Refusals", count: data?.refusalCount },
  ];
  return (
    <>
      <header>
        <div class="bar">
          <b class="brand">jev-bridge</b>
          <nav aria-label="Sections">
            {sections.map(({ label, count = 0, suffix = "", ...section }) => (
              <a key={label} href={formatHref(section.path)} aria-current={path.startsWith(section.path) && "page"}>
                {label}{" "}
                {count > 0 && (
                  <span class="count">
                    {formatNumber(count)}
                    <span class="desktop-only">{suffix}</span>
                  </span>
                )}
              </a>
            ))}
          </nav>
          {data && (
            <small class="usage">{`${formatCount(data.modelCalls, "Jev call")} · ${formatUsd(data.costUsd)}`}</small>
          )}
        </div>
        {error && <ConnectionAlert error={error} />}
      </header>
      {data?.notes.map((note) => (
        <p key={note} class="notice warning" role="alert">
          {note}
        </p>
      ))}
    </>
  );
}
