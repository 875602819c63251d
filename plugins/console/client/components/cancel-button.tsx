import { useState } from "preact/hooks";
import { runAction } from "../api.ts";
import { ActionButton } from "./action-button.tsx";

/** It stays after its task ends, so that the feedback stays and no other button moves under the pointer. */
export function CancelButton({ id, isRunning, canCancel }: { id: string; isRunning: boolean; canCancel: boolean }) {
  const [wasRunning, setWasRunning] = useState(isRunning);
  if (isRunning && !wasRunning) setWasRunning(true);
  if (!wasRunning) return null;
  return (
    <ActionButton
      isDisabled={!isRunning || !canCancel}
      hint={isRunning && !canCancel ? "Another bridge runs this task. Cancel it there." : undefined}
      onAction={() => runAction(`tasks/${id}/cancel`)}
    >
      Cancel
    </ActionButton>
  );
}
