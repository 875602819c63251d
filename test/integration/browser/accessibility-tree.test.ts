import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { createTempDirectory } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { startDokuWiki } from "../../support/dokuwiki.ts";
import { startPythonDocs } from "../../support/site.ts";
import { LIBRARIES, WIDGET_ROUTES } from "../../support/widgets.ts";
import { createPooledFixture } from "./fixture.ts";

const CONTROL_ROLE_PATTERN =
  /^(?:button|checkbox|combobox|link|listbox|menuitem\w*|option|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem)$/;
const CHECK_VISIBILITY = `(...elements) => elements.map((element) => { const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && box.right > 0 && box.bottom + scrollY > 0 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) })`;

const [browser, wiki] = await Promise.all([startChromium(), startDokuWiki()]);
const { openUrl, openPage, site } = await createPooledFixture({
  directory: LIBRARIES,
  args: ["--cdp-endpoint", browser.url],
});
const docs = startPythonDocs();
Object.assign(site.routes, WIDGET_ROUTES);
afterAll(async () => {
  await browser.stop();
  for (const server of [docs, wiki]) server[Symbol.dispose]();
});

const formatControl = (role, name) => `${role} ${name.replaceAll("\u200b", "").replace(/\s+/g, " ").trim()}`;

/** The visible controls in Chromium's accessibility tree. */
async function listAccessibleControls(target) {
  const socket = new WebSocket(target.webSocketDebuggerUrl);
  using _socketCloser = { [Symbol.dispose]: () => socket.close() };
  await new Promise((resolve) => socket.addEventListener("open", resolve));
  const callbacks = [];
  socket.onmessage = ({ data }) => {
    const { id, result } = JSON.parse(data);
    callbacks[id - 1]?.(result);
  };
  const sendCommand = (method, params) =>
    new Promise((resolve) => socket.send(JSON.stringify({ id: callbacks.push(resolve), method, params })));
  // Chromium names <wbr> as a space, although it renders as nothing.
  await sendCommand("Runtime.evaluate", {
    expression: "document.querySelectorAll('wbr').forEach((wbr) => wbr.remove())",
  });
  const controls = (await sendCommand("Accessibility.getFullAXTree")).nodes.filter(
    ({ ignored, role, backendDOMNodeId }) => !ignored && backendDOMNodeId && CONTROL_ROLE_PATTERN.test(role.value),
  );
  const nodes = await Promise.all(
    controls.map(({ backendDOMNodeId }) => sendCommand("DOM.resolveNode", { backendNodeId: backendDOMNodeId })),
  );
  const handles = nodes.map(({ object: { objectId } }) => ({ objectId }));
  const { result } = await sendCommand("Runtime.callFunctionOn", {
    ...handles[0],
    functionDeclaration: CHECK_VISIBILITY,
    arguments: handles,
    returnByValue: true,
  });
  return controls
    .filter((_, index) => result.value[index])
    .map(({ role, name }) => formatControl(role.value, name?.value ?? ""));
}

test.each([
  ["/shoelace", site, "Shipping terms"],
  ["/jquery-ui", site, "Overview panel"],
  ["/ag-grid", site, "Car 1"],
  ["/consent", site, "Accept all"],
  ["/swagger", site, "List pets"],
  ["/index.html", docs, "Tutorial"],
  ["/library/json.html", docs, "Basic Usage"],
  ["/tutorial/index.html", docs, "The Python Tutorial"],
  ["/py-modindex.html", docs, "Python Module Index"],
  ["/doku.php?id=food", wiki, "food"],
])("on %s, 99%% of the controls in Chromium's tree have the same role and name", async (path, { url }, readyText) => {
  await using tab = await openUrl(url + path);
  expect((await tab.act({ action: "wait", text: readyText })).ok).toBe(true);
  const actual = (await tab.read({ max_bytes: 1_000_000 })).elements.map(({ role, name }) => formatControl(role, name));
  const expected = await listAccessibleControls(await browser.findTab(url + path));
  const missing = expected.filter((control) => !actual.includes(control) || !actual.splice(actual.indexOf(control), 1));
  expect(expected.length).toBeGreaterThan(2);
  expect(missing.length, `missing: ${missing.slice(0, 20)}\nunmatched: ${actual.slice(0, 20)}`).toBeLessThanOrEqual(
    expected.length / 100,
  );
});

/** A script that defines `compareNames()`, built from the injected script's naming module. Blank text skips the shortcut. */
async function buildNameComparisonScript() {
  using directory = createTempDirectory();
  const entryPath = join(directory.path, "entry.ts");
  const modulePath = Bun.resolveSync("../../../plugins/browser/injected/accessible-name.ts", import.meta.dir);
  await Bun.write(
    entryPath,
    `import { computeStandardName, getAccessibleName, isNamedByItsText } from ${JSON.stringify(modulePath)};
    globalThis.compareNames = () => [...document.querySelectorAll("[data-subject]")].map((element) => ({
      html: element.closest("section").innerHTML, usesShortcut: isNamedByItsText(element) && /[^\\s\\u200b\\ue001]/.test(element.textContent),
      actual: getAccessibleName(element), expected: computeStandardName(element) }));`,
  );
  return (await Bun.build({ entrypoints: [entryPath], format: "iife" })).outputs[0].text();
}

const NAME_STYLES = `<style>.before::before{content:"New: "} .after::after{content:" (2)"} .empty::before{content:""}
  .alt::before{content:"*" / "Star"} .off::before{content:"Off";display:none} .upper{text-transform:uppercase}
  .pre{white-space:pre} .block{display:block} .contents{display:contents} .invisible{visibility:hidden}
  .transparent{opacity:0}</style><span id=caption>Caption</span>`;
const textArbitrary = fc.constantFrom(
  ...["Save", " Two\n  words ", "Đăng ký", "ค้นหา", "北京", "🙂", "a&amp;b", "&nbsp;", "&#8203;", "&#xe001;", "\t", ""],
  "<!-- comment -->",
);
const childElementArbitrary = fc.constantFrom("<b>Bold</b>", "<img alt=Icon>", "<br>", "<span hidden>Hidden</span>");
const attributeArbitrary = fc.constantFrom(
  ...["title=Tip", "value=Other", "alt=Other", "name=other", "placeholder=Other", "disabled", "inert", "tabindex=-1"],
  ...["contenteditable", "dir=rtl", "hidden", "role=img", "aria-label=Label", "aria-labelledby=caption"],
  ..."before after empty alt off upper pre block contents invisible transparent"
    .split(" ")
    .map((name) => `class=${name}`),
);
/** `$&` is replaced by the element, and `ID` by its id. */
const containerArbitrary = fc.constantFrom(
  ...["$&", "<p>Before $& after</p>", "<div aria-hidden=true>$&</div>", "<div class=invisible>$&</div>"],
  ...["<div title=Outer aria-label=Outer>$&</div>", "<fieldset disabled><legend>$&</legend></fieldset>", "<h2>$&</h2>"],
  ...["<label>Label $&</label>", "<label for=ID>Label</label>$&", "<svg><foreignObject>$&</foreignObject></svg>"],
);
const elementArbitrary = fc.record({
  tag: fc.constantFrom("a href=/x", "a href", "button", "button type=submit", "button type=reset"),
  attributes: fc.array(attributeArbitrary, { maxLength: 2 }),
  content: fc.array(fc.oneof({ arbitrary: textArbitrary, weight: 9 }, childElementArbitrary), { maxLength: 3 }),
  container: containerArbitrary,
});

test("the isNamedByItsText shortcut gives the same name as dom-accessibility-api", async () => {
  const samples = await fc.sample(elementArbitrary, { seed: 15, numRuns: 600 });
  const sections = samples.map(({ tag, attributes, content, container }, index) => {
    const element = `<${tag} id=ID data-subject ${attributes.join(" ")}>${content.join("")}</${tag.split(" ")[0]}>`;
    return `<section>${container.replace("$&", () => element).replaceAll("=ID", `=subject${index}`)}</section>`;
  });
  await using tab = await openPage(NAME_STYLES + sections.join(""));
  const script = `${await buildNameComparisonScript()}; compareNames()`;
  const results = await browser.evaluate(await browser.findTab(tab.first.url), script);

  const shortcutResults = results.filter(({ usesShortcut }) => usesShortcut);
  expect(results).toHaveLength(sections.length);
  expect(shortcutResults.length).toBeGreaterThan(100);
  expect(results.filter(({ usesShortcut }) => !usesShortcut).length).toBeGreaterThan(100);
  expect(shortcutResults.filter(({ actual, expected }) => actual !== expected)).toEqual([]);
});
