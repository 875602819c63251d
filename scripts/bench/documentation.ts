import { startPythonDocs } from "../../test/support/site.ts";
import { LATENCY_MS } from "./pages.ts";
import { SampleTable } from "./samples.ts";
import { actUntilText, createInstances, navigateAndRead, runInterleaved } from "./steps.ts";

const COOLDOWN_MS = 300;
const PAGES = [
  { label: "front page", path: "/index.html", link: "Tutorial", expectedText: "Whetting Your Appetite" },
  { label: "`os`", path: "/library/os.html", link: "next", expectedText: "Lib/io.py" },
];

/** The single steps on Python's documentation, which has scripts, style sheets and a search box. */
export async function compareOnDocumentation(subjects, roundCount: number): Promise<string> {
  const samples = new SampleTable();
  using site = startPythonDocs();
  // A route that returns nothing defers to the files.
  site.routes["*"] = () => Bun.sleep(LATENCY_MS);
  await using resources = new AsyncDisposableStack();
  const scenarios = PAGES.map(({ label, path, link, expectedText }) => async (driver, browser, measure) => {
    const snapshot = await measure(`Navigate and read, ${label}`, () => navigateAndRead(driver, site.url + path));
    await Bun.sleep(COOLDOWN_MS);
    await measure(`Fill the search box, ${label}`, () =>
      driver.fill(driver.find(snapshot, "Quick search"), "twelve chars"),
    );
    const isFilledExpression = `[...document.querySelectorAll("input")].some(({ value }) => value === "twelve chars")`;
    if (!(await browser.evaluate(await browser.findTab(path), isFilledExpression)))
      throw new Error(`The search box on ${path} was not filled.`);
    await measure(`Click a link and read, ${label}`, () =>
      actUntilText(expectedText, () => driver.click(driver.find(snapshot, link)), driver.readPage ?? driver.read),
    );
    await Bun.sleep(COOLDOWN_MS);
  });
  await runInterleaved(await createInstances(subjects, resources), scenarios, roundCount, samples, resources);
  return samples.formatTable(subjects.map(({ name }) => name));
}
