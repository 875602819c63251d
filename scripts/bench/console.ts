/** The console's requests on a full history. Each is what an open page repeats when it polls. */
import { createTempDirectory, startHttp } from "../../test/support/bridge.ts";
import { addPage, createLabels, setAnswer, startScriptedHost } from "../../test/support/scripted-tasks.ts";
import { storeTasks } from "./history.ts";
import { formatMarkdownTable, formatNumber, getMedian, measureDuration } from "./samples.ts";

const PROFILE_COUNT = 500;
const ROW_COUNT = 10_000;

async function storeLargeTasks(home: string) {
  await using writer = startScriptedHost(home);
  const profiles = await writer.runTask({
    labels: createLabels(PROFILE_COUNT),
    perform(task) {
      for (const step of createLabels(5))
        task.recordStep({ decidedBy: "rules", detail: `click link "Page ${step}"`, outcome: "The page changed." });
      addPage(task, "https://shop.example/tea", "ชาไทยหอมอร่อย ".repeat(200));
      setAnswer(task, `ราคา ฿${task.spec.label % 7}`);
    },
  });
  const createRow = (label) => [`ชาไทย ${label}`, "หอมอร่อย ".repeat(20), `https://shop.example/${label}`];
  const rows = await writer.runTask({
    perform: (task) => task.addRows(["title", "text", "url"], createLabels(ROW_COUNT).map(createRow)),
  });
  return { profilesId: profiles.task_id, rowsId: rows.task_id };
}

export async function measureConsole(roundCount: number): Promise<string> {
  using home = createTempDirectory();
  await storeTasks(home.path);
  const { profilesId, rowsId } = await storeLargeTasks(home.path);
  await using server = await startHttp({ home: home.path });
  const paths = {
    Header: "overview",
    "Newest tasks": "tasks",
    "Search without a match": "tasks?query=coffee",
    "Cancelled tasks": "tasks?status=cancelled",
    [`Task with ${PROFILE_COUNT} profiles`]: `tasks/${profilesId}`,
    [`Last page of ${ROW_COUNT} rows`]: `tasks/${rowsId}/rows?offset=${ROW_COUNT - 1}`,
  };
  async function fetchView(path: string) {
    const response = await fetch(new URL(`/console/${path}`, server.url), { headers: server.headers });
    if (!response.ok) throw new Error(`${path} returned HTTP ${response.status}.`);
    return response.bytes();
  }
  const rows = [];
  for (const [name, path] of Object.entries(paths)) {
    const { length } = await fetchView(path);
    const durations = [];
    for (let round = 0; round < roundCount; round++) durations.push((await measureDuration(() => fetchView(path)))[0]);
    rows.push([name, formatNumber(getMedian(durations)), formatNumber(length / 1000)]);
  }
  return formatMarkdownTable(["View", "ms", "KB"], rows);
}
