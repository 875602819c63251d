import { styleText } from "node:util";
import { sanitizeLine } from "./terminal.ts";

const STATUS_INTERVAL_MS = 500;
const ERASE_LINE = "\r\x1b[K";

const formatElapsed = () =>
  styleText("dim", `${(performance.now() / 1000).toFixed(1).padStart(5)} s  `, { stream: process.stderr });

/** Prints a line for each step on stderr. Between steps, a terminal also gets a status line with the elapsed time. */
export function createProgressPrinter() {
  const { stderr } = process;
  const hasStatusLine = stderr.isTTY && process.env.TERM !== "dumb";
  const eraseLine = hasStatusLine ? ERASE_LINE : "";
  // The cursor returns to the start of the line, so that a log entry overwrites the status.
  const printStatus = () => stderr.write(`${ERASE_LINE}${formatElapsed()}Working…\r`);
  const timer = hasStatusLine ? setInterval(printStatus, STATUS_INTERVAL_MS).unref() : undefined;
  return {
    printStep: (text: string) =>
      void stderr.write(`${eraseLine}${stderr.isTTY ? formatElapsed() : ""}${sanitizeLine(text)}\n`),
    [Symbol.dispose]() {
      clearInterval(timer);
      stderr.write(eraseLine);
    },
  };
}
