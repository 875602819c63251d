import { useLayoutEffect, useRef } from "preact/hooks";

const MAX_SHORT_TITLE_CHARS = 160;

/** Does what a page load would: sets the title, scrolls to the top, and gives the keyboard a starting point. */
export function PageHeading({ title }: { title: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);
  useLayoutEffect(() => {
    document.title = `${title} · jev-bridge`;
  }, [title]);
  return (
    <h1 ref={heading} tabIndex={-1} dir="auto" class={title.length > MAX_SHORT_TITLE_CHARS ? "long" : undefined}>
      {title}
    </h1>
  );
}
