/**
 * Compiled to chrome.exe, since no Chrome for Windows is available. It has the Linux side start a real Chromium with
 * its arguments, and relays that browser's stderr. Like Chrome, it exits when its debugging pipe closes.
 */
import { createReadStream } from "node:fs";
import { connect } from "node:net";

const DEBUGGING_PIPE = 3;

const socket = connect(Number(process.env.TEST_BROWSER_RELAY_PORT), "127.0.0.1");
socket.write(`${JSON.stringify(process.argv.slice(2))}\n`);
socket.on("close", () => process.exit()).pipe(process.stderr);
createReadStream("", { fd: DEBUGGING_PIPE })
  .on("end", () => process.exit())
  .resume();
