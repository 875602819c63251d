/** Measures passage ranking. The argument is a directory with xquad.{en,th,vi}.json.gz. `--tuning` selects that half. */
import { join } from "node:path";
import { builtIn } from "../../plugins/index.ts";
import { createState } from "../../plugins/jev/questions.ts";
import { judgeByKeywords } from "../../plugins/research/judge.ts";
import { rankSourcePassages } from "../../plugins/research/passages.ts";
import { Evidence, summarizeEvidence } from "../../src/runtime/index.ts";
import { loadHost } from "../../src/tools/index.ts";
import { BACKGROUND_CALL as call } from "../../src/util/index.ts";
import { createIsolatedEnv, createTempDirectory } from "../../test/support/bridge.ts";
import { createPageHtml, startSite } from "../../test/support/site.ts";
import { readArticles, renderArticle } from "./xquad.ts";

/** The budgets of one task's reply, and of the hosted Jev's page text. */
const EVIDENCE_BYTES = 4000;
const JEV_TEXT_BYTES = 1540;

const [directory, flag] = process.argv.slice(2);
if (!directory) throw new Error("Usage: bun scripts/bench/passages.ts PASSAGES_DIRECTORY [--tuning]");

using home = createTempDirectory();
using site = startSite();
const host = loadHost(builtIn, { plugins: ["chromium"], env: createIsolatedEnv(home.path) });
const session = await host.sessions.openEphemeral(call);

async function measurePage(html: string, questions, counts: Record<string, number>) {
  site.routes["*"] = createPageHtml(html);
  const url = `${site.url}/${crypto.randomUUID()}`;
  await host.call("jev_act", { session_id: session.id, steps: [{ action: "navigate", url }] }, call);
  for (const { question: query, answers } of questions) {
    const { data } = await host.call("jev_read", { session_id: session.id, query }, call);
    // The task loop's observation.
    const page = await session.observe({ query, includeNonMatching: true, controls: 60, textChars: 3000 }, call);
    const evidence = new Evidence();
    evidence.add(page);
    const texts = {
      jev_read: data.text,
      evidence: summarizeEvidence(evidence.toRecord(), EVIDENCE_BYTES).pages[0].text,
      state: createState({ goal: query, page, history: [], pendingClauses: [] }, JEV_TEXT_BYTES).page.text,
    };
    for (const [name, text] of Object.entries(texts))
      counts[name] = (counts[name] ?? 0) + Number(text.includes(answers[0].text.replace(/\s+/g, " ").trim()));
  }
}

/** The share of the questions that count as answered by five articles, starting at `offset` from their own. */
function measureJudgement(articles, offset: number): string {
  const sources = articles.map(({ title, paragraphs }) => ({
    page: { title },
    blocks: paragraphs.map((text) => ({ type: "paragraph", text })),
    terms: new Map(),
  }));
  const verdicts = articles.flatMap(({ questions }, index) => {
    const selected = [...sources, ...sources].slice(index + offset, index + offset + 5);
    return questions.map(({ question }) => judgeByKeywords(rankSourcePassages(selected, [question])).isAnswered);
  });
  return `${((100 * verdicts.filter(Boolean).length) / verdicts.length).toFixed(1)}%`;
}

for (const language of ["en", "th", "vi"]) {
  const { articles, half } = await readArticles(join(directory, `xquad.${language}.json.gz`), flag === "--tuning");
  const questions = half.flatMap((article) => article.questions);
  console.log(
    `${language}, answered: ${measureJudgement(half, 0)} with the article, ${measureJudgement(half, 1)} without`,
  );
  const [shortCounts, longCounts] = [{}, {}];
  for (const article of half) await measurePage(renderArticle(article), article.questions, shortCounts);
  await measurePage(articles.map(renderArticle).join(""), questions, longCounts);
  for (const [name, counts] of Object.entries({ "one article": shortCounts, "all articles": longCounts })) {
    const shares = Object.entries(counts).map(
      ([key, count]) => `${key} ${((100 * count) / questions.length).toFixed(1)}%`,
    );
    console.log(`${language}, ${questions.length} questions, ${name} on a page: ${shares.join(", ")}`);
  }
}
await host.close();
