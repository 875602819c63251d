import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Page text, clamped to `lineCount` lines by CSS until it is expanded. */
export function LongText({ text, lineCount }: { text: string; lineCount: number }) {
  const element = useRef<HTMLDivElement>(null);
  const [isExpanded, setIsExpanded] = useState(false);
  const [isClamped, setIsClamped] = useState(false);
  useLayoutEffect(() => {
    const { current } = element;
    if (!current || isExpanded) return;
    // Marks above and below Thai letters overflow a line by a few pixels.
    const observer = new ResizeObserver(() => setIsClamped(current.scrollHeight > current.clientHeight + 8));
    observer.observe(current);
    return () => observer.disconnect();
  }, [text, isExpanded]);
  return (
    <>
      <div ref={element} class="text clamp" dir="auto" style={{ "--lines": isExpanded ? "none" : String(lineCount) }}>
        {text}
      </div>
      {isClamped && (
        <button type="button" class="link" aria-expanded={isExpanded} onClick={() => setIsExpanded(!isExpanded)}>
          {isExpanded ? "Show less" : "Show all"}
        </button>
      )}
    </>
  );
}
