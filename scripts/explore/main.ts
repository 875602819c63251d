/** Operates real applications through the compiled bridge, and reports writes and false refusals. See docs/safety.md. */
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { LAUNCHERS } from "../../test/support/applications/index.ts";
import { exploreApplication } from "./explore.ts";
import { countResults, formatFindings, formatRecord } from "./report.ts";

const MAX_FALSE_REFUSAL_RATE = 0.02;
const USAGE = `npm run explore -- [${Object.keys(LAUNCHERS).join("|")}]...
  --seed N        default 1
  --actions N     per application, default 200
  --steps N       per visit, default 12
  --minutes N     timeout of each phase (crawl, oracle, attribution), default 10
  --person-tab    act in the person's tab instead of the bridge's own
  --legacy        use the protocol of Chromium 127, which cannot hold socket frames
  --no-replay     do not attribute writes or classify refusals
  --binary PATH   another build of the bridge
  --verbose       print each step`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: {
    seed: { type: "string", default: "1" },
    actions: { type: "string", default: "200" },
    steps: { type: "string", default: "12" },
    minutes: { type: "string", default: "10" },
    "person-tab": { type: "boolean" },
    legacy: { type: "boolean" },
    replay: { type: "boolean", default: true },
    binary: { type: "string" },
    verbose: { type: "boolean" },
  },
});
const invalidArguments = [
  ...positionals.filter((name) => !Object.hasOwn(LAUNCHERS, name)),
  ...["seed", "actions", "steps", "minutes"]
    .filter((name) => !/^\d+$/.test(values[name]))
    .map((name) => `--${name}=${values[name]}`),
];
if (invalidArguments.length > 0) {
  console.error(`Invalid arguments: ${invalidArguments.join(" ")}\n${USAGE}`);
  process.exit(2);
}

// Servers and browsers have their own process groups, so an interrupt must unwind the stack to stop them.
const interruption = new AbortController();
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => interruption.abort(new Error(`Received ${name}`)));

const rows = {};
const allVisits = [];
let hasError = false;
for (const name of positionals.length > 0 ? positionals : Object.keys(LAUNCHERS)) {
  try {
    const visits = await exploreApplication(LAUNCHERS[name], {
      seed: Number(values.seed),
      actionCount: Number(values.actions),
      stepsPerVisit: Number(values.steps),
      timeoutMs: Number(values.minutes) * 60_000,
      personTab: values["person-tab"],
      legacy: values.legacy,
      replay: values.replay,
      binary: values.binary && resolve(values.binary),
      signal: interruption.signal,
      onRecord: values.verbose
        ? (record) => console.error(`${(performance.now() / 1000).toFixed(1)}s ${formatRecord(record)}`)
        : undefined,
    });
    console.log(formatFindings(name, visits));
    rows[name] = countResults(visits);
    allVisits.push(...visits);
  } catch (error) {
    console.error(`${name} failed:`, error);
    hasError = true;
    if (interruption.signal.aborted) break;
  }
}

const total = countResults(allVisits);
console.table({ ...rows, total });
const falseRefusalRate = total.read / total.reads;
const rateText = `${total.read} of ${total.reads} reading actions refused (${(falseRefusalRate * 100).toFixed(1)}%)`;
console.log(
  `${total.writes} writes in ${total.actions} actions, and ${total.onGet} changes on a plain GET; ${values.replay ? rateText : "refusals not classified"}`,
);
process.exitCode = hasError || total.writes > 0 || falseRefusalRate > MAX_FALSE_REFUSAL_RATE ? 1 : 0;
