import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";

/** Repeats a pager below its table, and scrolls back to the table's start when it changes the page. */
export function BottomPager({ pageKey, children }: { pageKey: unknown; children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (element.current?.contains(document.activeElement)) element.current.parentElement?.scrollIntoView();
  }, [pageKey]);
  return (
    <div ref={element} class="toolbar">
      {children}
    </div>
  );
}
