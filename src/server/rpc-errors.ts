import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";

/** The SDK's `McpError` puts its code in the message, and a client then adds it a second time. */
export class InvalidParamsError extends Error {
  readonly code = ErrorCode.InvalidParams;
}
