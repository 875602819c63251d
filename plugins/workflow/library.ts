import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import {
  type CallContext,
  Failure,
  isRecord,
  logIgnoredError,
  parseJson,
  throwIfAborted,
} from "../../src/util/index.ts";
import { classifyBlock } from "./capabilities.ts";

const MAX_FILES = 5000;
const MAX_FILE_BYTES = 50 * 1024 * 1024;
const MAX_NESTING_DEPTH = 20;
const MAX_FIELDS_PER_BLOCK = 60;
/** A block or field name that does not match could be user data, so it is never returned. */
const IDENTIFIER_PATTERN = /^[A-Za-z][\w-]{0,39}$/;
const EDITOR_FIELDS = ["icon", "description", "disableBlock"];
/** "Salted__" in Base64, the start of OpenSSL-format ciphertext. */
const CIPHERTEXT_PREFIX = "U2FsdGVkX1";

interface Block {
  name: string;
  fields: string[];
  isNested: boolean;
  isDisabled: boolean;
}

/** Its message contains no file content, so it can be returned. */
class WorkflowFormatError extends Error {}

const listRecords = (value: unknown) =>
  (Array.isArray(value) ? value : isRecord(value) ? Object.values(value) : []).filter(isRecord);

/** Returns the node's block, followed by the blocks nested in it. */
function parseNode(name: unknown, data: unknown, depth: number): Block[] {
  if (depth > MAX_NESTING_DEPTH)
    throw new WorkflowFormatError(`its groups are nested more than ${MAX_NESTING_DEPTH} levels deep`);
  const settings = isRecord(data) ? data : {};
  const block = {
    name: typeof name === "string" && IDENTIFIER_PATTERN.test(name) ? name : "unnamed",
    fields: Object.keys(settings).filter((field) => IDENTIFIER_PATTERN.test(field) && !EDITOR_FIELDS.includes(field)),
    isNested: depth > 0,
    isDisabled: settings.disableBlock === true,
  };
  // The block name is `id` in a group, and `label` in a package or at the top level.
  const groupBlocks = listRecords(settings.blocks).flatMap((child) => parseNode(child.id, child.data, depth + 1));
  const packageBlocks = listRecords(isRecord(settings.data) ? settings.data.nodes : []).flatMap((child) =>
    parseNode(child.label, child.data, depth + 1),
  );
  return [block, ...groupBlocks, ...packageBlocks];
}

function parseWorkflow(workflow: unknown, depth: number): Block[] {
  if (depth > MAX_NESTING_DEPTH)
    throw new WorkflowFormatError(`its workflows are nested more than ${MAX_NESTING_DEPTH} levels deep`);
  if (!isRecord(workflow)) throw new WorkflowFormatError("it is not a workflow");
  const graph = typeof workflow.drawflow === "string" ? parseJson(workflow.drawflow) : workflow.drawflow;
  if (!isRecord(graph) || !Array.isArray(graph.nodes)) {
    const isEncrypted = workflow.isProtected || typeof workflow.drawflow === "string";
    throw new WorkflowFormatError(isEncrypted ? "it is encrypted" : "it has no blocks in a known format");
  }
  return [
    ...listRecords(graph.nodes).flatMap((node) => parseNode(node.label, node.data, depth)),
    ...listRecords(workflow.includedWorkflows).flatMap((included) => parseWorkflow(included, depth + 1)),
  ];
}

async function readWorkflowFile(path: string): Promise<Block[]> {
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES)
    throw new WorkflowFormatError(`it is not a file of at most ${MAX_FILE_BYTES / 1024 / 1024} MiB`);
  const text = new TextDecoder().decode(await readFile(path));
  const workflow = parseJson(text);
  if (workflow === undefined)
    throw new WorkflowFormatError(text.includes(CIPHERTEXT_PREFIX) ? "it is encrypted" : "it is not JSON in UTF-8");
  return parseWorkflow(workflow, 0);
}

async function listWorkflowFiles(directory: string): Promise<string[]> {
  const paths = await readdir(directory, { recursive: true }).catch((cause) => {
    throw new Failure("not_found", `The workflow library ${directory} cannot be read (${cause.code}).`, {
      hint: "Set GEMLOGIN_SCRIPT_LIBRARY to a directory.",
      cause,
    });
  });
  const files = paths.filter((path) => /\.(?:gemlogin|ptcbrowser)$/i.test(path)).sort();
  if (files.length <= MAX_FILES) return files;
  throw new Failure(
    "invalid_settings",
    `The workflow library ${directory} has ${files.length} files; the limit is ${MAX_FILES}.`,
    {
      hint: "Set GEMLOGIN_SCRIPT_LIBRARY to a smaller directory.",
    },
  );
}

function summarizeWorkflow(file: string, blocks: Block[]) {
  const listNames = (predicate: (block: Block) => boolean) => [
    ...new Set(blocks.filter(predicate).map(({ name }) => name)),
  ];
  const enabledNames = listNames(({ isDisabled }) => !isDisabled);
  return {
    file,
    blocks: enabledNames,
    nested: listNames(({ isNested }) => isNested),
    disabled: listNames(({ isDisabled }) => isDisabled),
    capabilities: [...new Set(enabledNames.map((name) => classifyBlock(name).capability))],
  };
}

/** Summarizes the block and field names that the workflow files in `directory` use. Field values are discarded. */
export async function scanLibrary(directory: string, call: CallContext) {
  const usageByName = new Map<string, { count: number; fields: Set<string> }>();
  const workflows = [];
  const unreadable = [];
  for (const file of await listWorkflowFiles(directory)) {
    throwIfAborted(call);
    try {
      const fileBlocks = await readWorkflowFile(join(directory, file));
      for (const { name, fields } of fileBlocks) {
        const usage = usageByName.get(name) ?? { count: 0, fields: new Set<string>() };
        usageByName.set(name, { count: usage.count + 1, fields: usage.fields.union(new Set(fields)) });
      }
      workflows.push(summarizeWorkflow(file, fileBlocks));
    } catch (error) {
      logIgnoredError("read workflow file", error, call);
      unreadable.push({
        file,
        reason: error instanceof WorkflowFormatError ? error.message : "it could not be opened",
      });
    }
  }
  const blocks = [...usageByName].map(([block, { count, fields }]) => ({
    block,
    count,
    fields: [...fields].slice(0, MAX_FIELDS_PER_BLOCK),
    ...classifyBlock(block),
  }));
  return { blocks: blocks.sort((left, right) => right.count - left.count), workflows, unreadable };
}
