import type { ExportFormat } from "../../../tasks/index.ts";
import { postAction } from "../api.ts";
import { TIMEOUTS } from "../timeouts.ts";
import { ActionButton } from "./action-button.tsx";

const FORMATS: ExportFormat[] = ["csv", "xlsx", "jsonl"];

async function downloadExport(id: string, format: ExportFormat): Promise<string> {
  const response = await postAction(`tasks/${id}/export`, { format });
  const path = decodeURIComponent(response.headers.get("x-export-path") ?? "");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = path.split(/[\\/]/).at(-1) ?? "";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), TIMEOUTS.loadMs);
  return `Downloaded, and saved on the bridge's machine as ${path}`;
}

export const ExportButtons = ({ id }: { id: string }) => (
  <div class="exports">
    {FORMATS.map((format) => (
      <ActionButton key={format} onAction={() => downloadExport(id, format)}>
        Export {format.toUpperCase()}
      </ActionButton>
    ))}
  </div>
);
