import type { JsonSchema } from "@valibot/to-json-schema";
import type { CallContext } from "../util/index.ts";
import type { Image } from "./observation.ts";

export interface ToolMetadata {
  name: string;
  /** What MCP hosts show to people. Default: derived from `name`. */
  title?: string;
  description: string;
  /** It sends no input, and starts or stops nothing. */
  readOnly: boolean;
  /** It can change data on a site, so MCP hosts should ask for approval. */
  destructive?: boolean;
}

export interface Tool extends ToolMetadata {
  inputSchema: JsonSchema;
  /** For a proxied tool that keeps its upstream MCP annotations. */
  annotations?: object;
  run(input: unknown, call: CallContext): Promise<Reply>;
}

export interface Reply {
  data: Record<string, unknown>;
  /** Sent instead of `data`, for a proxied tool that keeps its upstream format. That tool redacts it. */
  text?: string;
  image?: Pick<Image, "base64" | "mimeType">;
  isError?: boolean;
  /** Overrides `MAX_REPLY_BYTES`. */
  maxBytes?: number;
}
