/** Loads PDFium, Chromium's PDF library, as WebAssembly. */
import { readFile } from "node:fs/promises";
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";

const SCRATCH_BYTES = 16_384;

/** Bun embeds the file in the executable. Node has no such import. */
async function readWasmBinary(): Promise<Uint8Array> {
  if (!process.versions.bun) return readFile(new URL(import.meta.resolve("@embedpdf/pdfium/pdfium.wasm")));
  return readFile((await import("@embedpdf/pdfium/pdfium.wasm", { with: { type: "file" } })).default);
}

/** One instance for each document: WebAssembly memory never shrinks, so it is released with its worker. */
export class Pdfium {
  /** The address of a buffer for output parameters. */
  readonly scratch: number;

  private constructor(readonly api: WrappedPdfiumModule) {
    api.PDFiumExt_Init();
    this.scratch = api.pdfium.wasmExports.malloc(SCRATCH_BYTES);
  }

  static async load(): Promise<Pdfium> {
    // By default Emscripten prints to stdout, which belongs to MCP.
    const ignoreOutput = () => {};
    return new Pdfium(await init({ wasmBinary: await readWasmBinary(), print: ignoreOutput, printErr: ignoreOutput }));
  }

  /** The view is replaced whenever the memory grows. */
  private get heap(): Uint8Array {
    return Reflect.get(this.api.pdfium, "HEAPU8");
  }

  /** Returns the address of the copy. */
  copyBytes(bytes: Uint8Array): number {
    const address = this.api.pdfium.wasmExports.malloc(bytes.length);
    this.heap.set(bytes, address);
    return address;
  }

  /** Returns the values at the start of `scratch`. */
  readFloats(count: number): Float32Array {
    return new Float32Array(this.heap.buffer, this.scratch, count);
  }

  readDoubles(count: number): Float64Array {
    return new Float64Array(this.heap.buffer, this.scratch, count);
  }

  /** `write` stores a UTF-16 string, and returns its size in bytes with the terminator. */
  readString(write: (address: number, maxBytes: number) => number): string {
    const byteCount = write(this.scratch, SCRATCH_BYTES);
    if (byteCount <= 2 || byteCount > SCRATCH_BYTES) return "";
    return Buffer.from(this.heap.buffer, this.scratch, byteCount - 2).toString("utf16le");
  }
}
