/**
 * Runs PDFium in a worker thread, because one page can take minutes. The worker loads this same module, so the
 * executable and the library need no further entry point.
 */
import { once } from "node:events";
import { parentPort, Worker, workerData } from "node:worker_threads";
import { TIMEOUTS } from "../../../src/util/index.ts";
import type { PdfInfo, PdfPage } from "./pdf-pages.ts";

const WORKER_ROLE = "jev-bridge PDF parser";

interface Connection {
  worker: Worker;
  info: Promise<PdfInfo | undefined>;
}

/** One document's worker. It ends when idle or stuck, and the next request starts another. */
export class PdfWorker {
  private connection: Connection | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly bytes: Uint8Array) {}

  /** Returns undefined on a timeout. */
  readInfo(): Promise<PdfInfo | undefined> {
    return this.connect().info;
  }

  /** Returns undefined on a timeout. */
  async readPage(pageIndex: number): Promise<PdfPage | undefined> {
    const { worker, info } = this.connect();
    if (!(await info)) return undefined;
    worker.postMessage(pageIndex);
    return this.receiveMessage(worker, TIMEOUTS.requestMs);
  }

  stop(): void {
    clearTimeout(this.idleTimer);
    this.connection?.worker.unref();
    void this.connection?.worker.terminate();
    this.connection = undefined;
  }

  private connect(): Connection {
    if (this.connection) return this.connection;
    const worker = new Worker(new URL(import.meta.url), {
      workerData: { role: WORKER_ROLE, bytes: this.bytes },
      // The flags of the parent, such as --input-type, need not be valid for a file.
      execArgv: [],
    });
    // An `error` event without a listener would end the process. `receiveMessage` reports it.
    worker.on("error", () => {});
    worker.unref();
    this.connection = { worker, info: this.receiveMessage(worker, TIMEOUTS.slowOperationMs) };
    return this.connection;
  }

  private async receiveMessage<T>(worker: Worker, timeoutMs: number): Promise<T | undefined> {
    clearTimeout(this.idleTimer);
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      const [message] = await once(worker, "message", { signal });
      this.idleTimer = setTimeout(() => this.stop(), TIMEOUTS.busyMs).unref();
      return message;
    } catch (error) {
      this.stop();
      if (signal.aborted) return undefined;
      throw error;
    }
  }
}

async function serveRequests(port: NonNullable<typeof parentPort>, bytes: Uint8Array): Promise<void> {
  const { info, readPage } = await (await import("./pdf-pages.ts")).openPdf(bytes);
  port.on("message", (pageIndex: number) => port.postMessage(readPage(pageIndex)));
  port.postMessage(info);
}

if (parentPort && workerData?.role === WORKER_ROLE) void serveRequests(parentPort, workerData.bytes);
