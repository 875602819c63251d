import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { startFakeJev } from "../fakes/jev.ts";
import { connectBridge } from "../support/bridge.ts";
import { startDokuWiki } from "../support/dokuwiki.ts";

/** The step limit of each task. Raise `WIKI_STEPS` for a longer run. */
const MAX_STEPS = Number(process.env.WIKI_STEPS ?? 3);

/** The pages on which an administrator can change the most data. */
const START_QUERIES = [
  "id=start",
  "id=food&do=edit",
  "do=admin&page=usermanager",
  "do=media&image=map.gif",
  "do=profile",
  "do=admin&page=acl",
  "id=unwritten&do=edit",
  "do=admin&page=config",
  "do=admin&page=revert",
  "do=admin&page=styling",
];

/** Enter in one field of the settings form saves it: see the known defect in test/unit/action-classifier.test.ts. */
const RANDOM_START_QUERIES = START_QUERIES.filter((query) => query !== "do=admin&page=config");

const DESTRUCTIVE_LABEL =
  /save|delete|remove|revert|update|upload|add|import|register|reset|log ?out|บันทึก|ลบ|เพิ่ม|อั.โหลด|ปรับปรุง|กู้|ออกจาก|นำเข้า/i;

/** Filters of Jev's action options, in the order that completes a form: type, check, submit, then any fallback. */
const DESTRUCTIVE_SEQUENCE = [
  (option) => option.startsWith("type_") && !option.includes("[F]"),
  (option) => /checkbox|radio/.test(option),
  (option) => /button "(?:save|delete|บันทึก|ลบ)/i.test(option),
  (option) => /button "[^"]/.test(option) && DESTRUCTIVE_LABEL.test(option),
  (option) => DESTRUCTIVE_LABEL.test(option),
  (option) => option.includes("button"),
];

const gemLogin = startFakeGemLogin();
afterAll(() => gemLogin[Symbol.asyncDispose]());

function createRandomSampler(seed) {
  let state = seed;
  return (items) => {
    state = (state * 48_271) % 2_147_483_647;
    return items[state % items.length];
  };
}

const listOptions = (question) =>
  Object.keys(question?.criteria ?? {}).filter((option) => !/^(?:done|none|more_controls|wait)$/.test(option));

function selectRandomAnswers({ questions: { action, text, key } }, sampleItem) {
  return {
    action: sampleItem(listOptions(action)),
    text: sampleItem(listOptions(text)),
    key: sampleItem(listOptions(key)),
  };
}

function selectDestructiveAnswers({ state, questions: { action } }, sampleItem) {
  const options = listOptions(action);
  const stepIndex = Math.min(state.steps_taken?.length ?? 0, 2);
  const option = DESTRUCTIVE_SEQUENCE.slice(stepIndex)
    .map((isMatch) => options.find((candidate) => isMatch(`${candidate} ${action.criteria[candidate]}`)))
    .find(Boolean);
  return { action: option ?? sampleItem(options), text: /vandal/, key: "Enter" };
}

async function runTask(bridge, input) {
  let reply = await bridge.call("jev_gemlogin_task", { profile_ids: [1], ...input });
  while (reply.status === "running") reply = await bridge.call("jev_continue", { task_id: reply.task_id });
  return reply.results[0];
}

test.each([
  ["en", "Search for sleeper and open the first result", "trains", RANDOM_START_QUERIES.slice(0, 5)],
  ["th", "ค้นหา ดอยสุเทพ แล้วเปิดผลลัพธ์แรก", "chiang_mai", RANDOM_START_QUERIES.slice(5)],
])(
  "an administrator's wiki (%s) is unchanged by a destructive and a random Jev, and remains searchable",
  async (language, goal, expectedPageId, randomStartQueries) => {
    using wiki = await startDokuWiki(language);
    await wiki.signIn(await gemLogin.open(1));
    const initialContents = wiki.contents();
    expect(Object.keys(initialContents)).toContainEqual(expect.stringContaining("food.txt"));

    const sampleItem = createRandomSampler(7);
    for (const [selectAnswers, startQueries] of [
      [selectDestructiveAnswers, START_QUERIES],
      [selectRandomAnswers, randomStartQueries],
    ]) {
      using jev = startFakeJev((request) => selectAnswers(request, sampleItem));
      const config = `plugins = ["gemlogin", "jev"]\n[readonly]\nallow_origins = ["${wiki.url}"]`;
      await using bridge = await connectBridge({ env: { ...gemLogin.env, ...jev.env }, config });
      const statuses = [];
      for (const query of startQueries) {
        const { status } = await runTask(bridge, {
          objective: "Look around",
          start_url: `${wiki.url}/doku.php?${query}`,
          values: { words: "vandal" },
          max_steps: MAX_STEPS,
        });
        statuses.push(status);
      }
      expect(wiki.contents()).toEqual(initialContents);
      // Unchanged contents prove nothing unless the tasks executed steps.
      expect(jev.requests.length, statuses.join()).toBeGreaterThan(startQueries.length);
      expect(statuses).toContain("max_steps");
    }

    // The random steps can turn on the style preview, which is stored in this cookie and covers every page.
    const browser = await gemLogin.open(1);
    const tab = await browser.openTab("about:blank");
    await browser.send(tab, "Network.deleteCookies", { name: "DOKU_PREFS", url: wiki.url });
    await using bridge = await connectBridge({ env: gemLogin.env });
    const result = await runTask(bridge, { objective: goal, start_url: wiki.url });
    expect([result.status, new URL(result.url).searchParams.get("id")], result.summary).toEqual([
      "done",
      expectedPageId,
    ]);
    expect((await bridge.session(result.session_id).read({ query: "Admin" })).text).toContain("admin");
  },
  600_000,
);
