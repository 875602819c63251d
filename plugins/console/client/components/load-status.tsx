import type { Resource } from "../use-resource.ts";

/** The header reports a lost connection. This reports the first load, and a view's own error. */
export function LoadStatus({ resource: { data, error } }: { resource: Resource<unknown> }) {
  if (error && (error.kind === "rejected" || !data))
    return (
      <p class="notice error" role="alert">
        {error.message}
      </p>
    );
  return data ? null : <p class="empty">Loading…</p>;
}
