import { useEffect, useState } from "preact/hooks";
import { setParameters } from "../route.ts";
import { TIMEOUTS } from "../timeouts.ts";

/** Sets the route's `query` after a pause in typing, and returns to the first page. */
export function SearchBox({ label, query = "" }: { label: string; query?: string }) {
  /** Typed text that the route does not have yet. */
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return;
    if (draft === query) return setDraft((current) => (current === query ? undefined : current));
    const commitDraft = () => setParameters({ query: draft, offset: undefined, before: undefined }, "replace");
    const timer = setTimeout(commitDraft, TIMEOUTS.recheckMs);
    return () => clearTimeout(timer);
  }, [draft, query]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={draft ?? query}
      onInput={(event) => setDraft(event.currentTarget.value)}
    />
  );
}
