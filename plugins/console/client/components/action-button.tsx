import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../api.ts";
import { TIMEOUTS } from "../timeouts.ts";
import { refreshResources } from "../use-resource.ts";

export const IsConnected = createContext(true);

interface ActionButtonProps {
  children: ComponentChildren;
  /** The accessible name, if the text does not say what the button acts on. */
  label?: string;
  isDisabled?: boolean;
  /** Shown until there is feedback. */
  hint?: string;
  /** Resolves with the feedback. */
  onAction(): Promise<string>;
}

/** A button that sends one request at a time, and shows the outcome beside itself. */
export function ActionButton({ children, label, isDisabled, hint, onAction }: ActionButtonProps) {
  const [feedback, setFeedback] = useState<string | ApiError>();
  const isPending = useRef(false);
  const isConnected = useContext(IsConnected);
  const error = feedback instanceof ApiError ? feedback : undefined;

  useEffect(() => {
    if (!error) return;
    const timer = setTimeout(() => setFeedback(undefined), TIMEOUTS.loadMs);
    return () => clearTimeout(timer);
  }, [error]);
  useEffect(() => {
    if (isConnected)
      setFeedback((current) => (current instanceof ApiError && current.kind !== "rejected" ? undefined : current));
  }, [isConnected]);

  async function handleClick({ detail: clickCount }: MouseEvent): Promise<void> {
    if (isDisabled || isPending.current || clickCount > 1) return;
    isPending.current = true;
    setFeedback("Working…");
    const outcome = await onAction().catch(ApiError.from);
    isPending.current = false;
    setFeedback(outcome);
    refreshResources();
  }

  // A button with the `disabled` attribute would lose the focus.
  return (
    <span class="action">
      <button type="button" aria-label={label} aria-disabled={isDisabled || isPending.current} onClick={handleClick}>
        {children}
      </button>
      <output class={error ? "error" : feedback ? undefined : "dim"}>
        {feedback instanceof ApiError ? feedback.message : (feedback ?? hint)}
      </output>
    </span>
  );
}
