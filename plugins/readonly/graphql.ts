import { splitIdentifier } from "../../src/text/index.ts";
import { detectWriteInIdentifier, isReadIdentifier, isReadOperation } from "./identifiers.ts";
import type { Payload } from "./payload.ts";
import type { DetectedWrite } from "./write-kinds.ts";

const OPERATION_NAME_FIELD = /^(?:operation_?name|fb_api_req_friendly_name|query_?name|opname)$/i;
/** A query is often named after the view that it fills, whereas a mutation's name has a verb. */
const VIEW_NAME = /^(?:\w+ ){1,2}(?:page|screen)$/;
const STRINGS_AND_COMMENTS = /"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|#.*/g;

function classifyMutation(name: string): DetectedWrite {
  const words = splitIdentifier(name).split(" ");
  const kinds = [name, ...words].map((word) => detectWriteInIdentifier(word, "post")?.kind);
  return {
    kind: kinds.find((kind) => kind && kind !== "edit") ?? "edit",
    evidence: `it is the GraphQL mutation ${name.slice(0, 60)}`.trim(),
  };
}

/** Classifies a GraphQL request, or returns undefined. A persisted operation is classified by its name. */
export function classifyGraphql(
  { fields }: Payload,
  url: URL,
  headers: Record<string, string>,
): DetectedWrite | "read" | undefined {
  const documents = fields
    .filter(([name, value]) => /^(?:query|mutation|)$/.test(name) && value.includes("{"))
    .map(([, value]) => value.replace(STRINGS_AND_COMMENTS, " "));
  for (const document of documents) {
    const match = /(?:^|\})[\s,]*mutation\b\s*(\w*)[^{]{0,2000}\{\s*(\w*)/.exec(document);
    if (match) return classifyMutation(match[1] || match[2] || "");
  }
  const payloadNames = fields.filter(([name]) => OPERATION_NAME_FIELD.test(name)).map(([, value]) => value);
  const hasQuery = documents.some((document) => /^\s*(?:query\b|subscription\b|fragment\b|\{\s*\w)/.test(document));
  // A batch with more names than documents also contains persisted operations.
  if (hasQuery && payloadNames.length <= documents.length) return "read";

  const pathName = /graphql|gql/i.test(url.pathname) ? url.pathname.split("/").at(-1) : undefined;
  const headerNames = [headers["x-fb-friendly-name"], headers["x-apollo-operation-name"]].flatMap((name) => name ?? []);
  const mutationName = [...payloadNames, ...headerNames, pathName].find(
    (name) => name && (/mutation/i.test(name) || detectWriteInIdentifier(name, "post")),
  );
  if (mutationName) return classifyMutation(mutationName);
  if (fields.some(([name]) => /^client_?mutation_?id$/i.test(name))) return classifyMutation("");
  const names = payloadNames.length > 0 ? payloadNames : headerNames;
  const isReadName = (name: string) =>
    isReadIdentifier(name) || isReadOperation(name) || VIEW_NAME.test(splitIdentifier(name));
  return names.length > 0 && names.every(isReadName) ? "read" : undefined;
}
