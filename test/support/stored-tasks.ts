import { addPage, createLabels, setAnswer, startScriptedHost } from "./scripted-tasks.ts";

export const MARKUP_PAYLOAD = "<img src=x onerror=alert(1)></td><script>alert(2)</script>";
export const LAST_SENTENCE = "แม่น้ำลดลง 20 เซนติเมตร";

const PAGE_TEXT = `${MARKUP_PAYLOAD}\n${"ชาไทยหอมอร่อย ราคาพิเศษเฉพาะสมาชิกวันนี้ ส่งฟรีทั่วประเทศ\n".repeat(40)}${LAST_SENTENCE}`;

/** Of 70 profiles, 66 to 70 fail and 7 is blocked. */
function readPrice(task) {
  const id = Number(task.spec.label);
  if (id > 65) return { status: "failed", summary: "The site answered with HTTP 503." };
  if (id === 7) return { status: "blocked", summary: "The site asks for a CAPTCHA.", blocker: { kind: "captcha" } };
  addPage(task, `https://shop.example/tea/${id}`, PAGE_TEXT, ["https://shop.example/cart"]);
  setAnswer(task, id % 10 === 0 ? "ราคา ฿99" : "ราคา ฿120");
}

function collectRows(task) {
  const createRow = (label) => [`ชาไทย ${label}`, Number(label), `https://shop.example/item/${label}`];
  const hostileRow = [MARKUP_PAYLOAD, null, "javascript:alert(3)"];
  task.addRows(["name", "price", "url"], [hostileRow, ...createLabels(249).map(createRow)]);
}

function addSources(task) {
  const passages = [{ heading: "ระดับน้ำ", text: LAST_SENTENCE }];
  task.output.sources = [
    { url: "https://news.example/flood", title: MARKUP_PAYLOAD, published: "2026-10-01", passages },
  ];
  task.output.skipped = [{ url: "data:text/html,x", reason: "It is not a web page." }];
}

/** Writes 33 finished tasks to the history in `home`, as an earlier bridge would. Returns the ids of the newest three. */
export async function storeSampleTasks(home) {
  await using writer = startScriptedHost(home);
  const runTask = async (options) => {
    // Tasks of the same millisecond have no defined order.
    await Bun.sleep(2);
    return (await writer.runTask(options)).task_id;
  };
  for (const label of createLabels(30)) await runTask({ objective: `Open page ${label}` });
  return {
    sources: await runTask({ objective: `How high is the river? ${MARKUP_PAYLOAD}`, perform: addSources }),
    rows: await runTask({ objective: "Collect the teas", perform: collectRows }),
    prices: await runTask({ objective: "ดูราคาชาไทยของแต่ละบัญชี", labels: createLabels(70), perform: readPrice }),
  };
}
