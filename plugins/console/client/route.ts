/** Routes are URL fragments, such as `#/tasks/ID?status=failed`, so they work under a gateway's path prefix. */
import { useEffect, useState } from "preact/hooks";
import { formatQuery, type Parameters } from "./api.ts";

export interface Route {
  path: string;
  parameters: Record<string, string | undefined>;
}

export function getRoute(): Route {
  const [, path = "", query = ""] = /^#?\/?([^?]*)(.*)$/.exec(location.hash) ?? [];
  return { path: path.replace(/\/$/, "") || "tasks", parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export const formatHref = (path: string, parameters: Parameters = {}) => `#/${path}${formatQuery(parameters)}`;

/** `replace` adds no history entry, which suits typing. */
export function setParameters(changes: Parameters, mode: "assign" | "replace" = "assign"): void {
  const { path, parameters } = getRoute();
  location[mode](formatHref(path, { ...parameters, ...changes }));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(getRoute);
  useEffect(() => {
    const updateRoute = () => setRoute(getRoute());
    addEventListener("hashchange", updateRoute);
    updateRoute();
    return () => removeEventListener("hashchange", updateRoute);
  }, []);
  return route;
}
