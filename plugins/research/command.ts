import * as v from "valibot";
import { type Command, createRenderer, type OutputBlock } from "../../src/runtime/index.ts";
import { SkippedPage, Source } from "./citations.ts";

export const ResearchResult = v.looseObject({
  status: v.string(),
  task_id: v.string(),
  summary: v.optional(v.string()),
  sources: v.array(Source),
  skipped: v.array(SkippedPage),
  notes: v.optional(v.array(v.string())),
  results: v.optional(
    v.array(v.object({ profile_id: v.string(), status: v.string(), summary: v.optional(v.string()) })),
  ),
});
export type ResearchResult = v.InferOutput<typeof ResearchResult>;

const MAX_SKIPPED_LINES = 5;

function renderSource({ url, title, published, profile_id, passages }: Source, index: number): OutputBlock[] {
  return [
    { heading: `[${index + 1}] ${title}` },
    { note: [url, published, profile_id && `profile ${profile_id}`].filter(Boolean).join(" · ") },
    ...passages.flatMap(({ text, heading, table_header }) => [
      heading && !title.includes(heading) ? { note: `§ ${heading}` } : undefined,
      { quote: table_header ? `${table_header}\n${text}` : text },
    ]),
  ];
}

function renderResult({ status, summary, sources, skipped, notes = [], results = [] }: ResearchResult): OutputBlock[] {
  const otherCount = skipped.length - MAX_SKIPPED_LINES;
  return [
    summary ? `${status}: ${summary}` : status,
    ...sources.flatMap(renderSource),
    ...(summary
      ? []
      : results.map((result) => result.summary && `${result.profile_id}: ${result.status}: ${result.summary}`)),
    skipped.length > 0 ? { heading: "Skipped" } : undefined,
    ...skipped.slice(0, MAX_SKIPPED_LINES).map(({ url, reason }) => ({ note: `${url}: ${reason}` })),
    otherCount > 0 ? { note: `And ${otherCount} more, which --json lists.` } : undefined,
    ...notes.map((note) => ({ note })),
  ];
}

export const researchCommand: Command = {
  name: "research",
  operands: ['"<question>"', "[url]"],
  help: "Answer a question with cited passages, from the site at url or from the web",
  flags: {
    query: { value: "TEXT", multiple: true, help: "Search for this; repeatable" },
    source: { value: "URL", multiple: true, help: "Read this page instead of searching; repeatable" },
    "max-sources": { value: "N", help: "Sources in the answer (5)" },
  },
  takesTargets: true,
  createCall: ({ operands: [question, start_url], getValues, getValue }) => ({
    tool: "jev_research",
    input: {
      question,
      start_url,
      queries: getValues("query"),
      urls: getValues("source"),
      max_sources: getValue("max-sources"),
    },
  }),
  render: createRenderer(ResearchResult, renderResult),
};
