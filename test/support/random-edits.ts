/** These functions run in the page. An edit is `[name, index]`, where `index` selects its target. */

export function createEdits(index) {
  const pick = (selector, offset = 0) => {
    const elements = document.querySelectorAll(selector);
    return elements[(index + offset * 37) % elements.length] ?? document.createElement("p");
  };
  const choose = (...values) => values[index % values.length];
  const sheet = globalThis.document?.getElementById("editable").sheet;
  const declarations = choose(
    "visibility:hidden",
    "display:none",
    "opacity:0",
    "font-size:0",
    "color:transparent",
    "text-decoration:line-through",
    "vertical-align:super",
    "display:block",
    "order:-1",
    "position:absolute;left:-9999px",
    "cursor:pointer",
  );
  return {
    appendText: () => pick(".row a").append(` v${index}`),
    editText: () => pick(".row .price").firstChild?.replaceData(0, 9, `${index % 24}:15`),
    clearText: () => pick(".row .price").replaceChildren(),
    cloneRow: () => pick(".row").after(pick(".row", 1).cloneNode(true)),
    removeRow: () => pick(".row").remove(),
    moveRow: () => pick(".row").before(pick(".row", 1)),
    reverseRows() {
      const parent = pick(".row").parentNode;
      parent?.append(...[...parent.childNodes].reverse());
    },
    insertHeading: () => pick(".row").before(Object.assign(document.createElement("h2"), { textContent: index })),
    resizeHeader: () => Object.assign(pick("header").style, { height: choose("0", "300px", "900px") }),
    toggleClass: () => pick(".row").classList.toggle(choose("hidden", "marked", "dear")),
    toggleRootClass: () => document.body.classList.toggle("compact"),
    toggleAttribute: () => pick(".row button").toggleAttribute(choose("disabled", "hidden", "inert", "aria-pressed")),
    setInlineStyle: () => pick(choose(".row", ".row a", ".row .price")).setAttribute("style", declarations),
    editLabel: () => pick(".row label").prepend("Other "),
    setValue: () => Object.assign(pick(".row input:not([type])"), { value: choose("", `typed ${index}`) }),
    toggleFilter: () => Object.assign(pick("#filter"), { checked: !pick("#filter").checked }),
    toggleCheckbox: () => Object.assign(pick(".row [type=checkbox]"), { checked: index % 3 > 0 }),
    moveFocus: () => pick(choose(".row a", "#filter")).focus({ preventScroll: true }),
    setFragment: () => location.replace(`#${pick(".row").id}`),
    togglePopover: () => pick("[popover]").togglePopover?.(),
    insertRule: () => sheet.insertRule(`${choose(".dear .price", ".dear", ".row:nth-child(7n) a")}{${declarations}}`),
    deleteRule: () => sheet.cssRules.length > 0 && sheet.deleteRule(0),
    editRule: () => sheet.cssRules.length > 0 && Object.assign(sheet.cssRules[0].style, { cssText: declarations }),
    toggleSheet: () => Object.assign(sheet, { disabled: !sheet.disabled }),
    adoptSheet() {
      const adopted = new CSSStyleSheet();
      adopted.replaceSync(`.dear button{${declarations}}`);
      document.adoptedStyleSheets = index % 2 ? [adopted] : [];
    },
    animate: () => pick(".row .price").animate({ opacity: 0 }, { duration: 0, fill: "forwards" }),
    cancelAnimations: () => document.getAnimations().map((animation) => animation.cancel()),
    attachShadow() {
      const host = pick(".row .price");
      if (!host.shadowRoot) host.attachShadow({ mode: "open" }).innerHTML = "From <slot></slot>";
    },
    editShadow: () =>
      [...document.querySelectorAll(".price")].find((host) => host.shadowRoot)?.shadowRoot.append(index),
    setSortOrder: () => pick("th").setAttribute("aria-sort", choose("none", "ascending", "descending")),
    editDelegatedRows: () => (index % 2 ? pick("[data-key]").remove() : pick("[data-key]").append(` ${index}`)),
    scroll: () => scrollTo(0, choose(0, 400, 1500)),
  };
}

/** Applies each group of edits as one action. Returns the first mismatch, and the number of reads that used the cache. */
export function findCacheMismatch(editGroups, createEdits) {
  const [cached, uncached] = globalThis.engines;
  const options = { controls: 10_000, textChars: 1_000_000, omitTraits: true };
  const omitRefs = ({ needsProbe, controls, ...rest }) => ({
    ...rest,
    controls: controls.map(({ ref, ...control }) => JSON.stringify(control)),
  });
  const readPage = (engine) => ({
    ...omitRefs(engine.observePage(options)),
    lines: engine.renderPage("text"),
    html: engine.renderPage("html"),
  });
  const findDifference = (actual, expected) => {
    const [actualJson, expectedJson] = [actual, expected].map((value) => JSON.stringify(value));
    if (actualJson === expectedJson) return undefined;
    const offset = actualJson.split("").findIndex((character, index) => character !== expectedJson[index]);
    return [actualJson, expectedJson].map((json) => json.slice(Math.max(0, offset - 150), offset + 150));
  };
  const getNativeStyle = globalThis.getComputedStyle;
  const runDiff = (engine) => {
    let styleReadCount = 0;
    globalThis.getComputedStyle = (...args) => ++styleReadCount && getNativeStyle(...args);
    const diff = omitRefs(engine.getDiff(options));
    globalThis.getComputedStyle = getNativeStyle;
    engine.endAction();
    return { diff, styleReadCount };
  };

  for (const engine of [cached, uncached]) engine.takeProbeCandidates();
  let previous = readPage(uncached);
  let cacheHitCount = 0;
  for (const edits of editGroups) {
    for (const engine of [cached, uncached]) {
      engine.beginAction(undefined, false);
      engine.markAsyncWork();
    }
    for (const [name, index] of edits) createEdits(index)[name]();
    uncached.invalidateAll();
    // The instances share the `labels` getter of the one that loaded last, so that one must process the edits first.
    const [expected, actual] = [runDiff(uncached), runDiff(cached)];
    if (actual.styleReadCount < expected.styleReadCount / 2) cacheHitCount++;
    const current = readPage(uncached);
    const difference = findDifference([actual.diff, readPage(cached)], [expected.diff, current]);
    if (difference) return { mismatch: { edits, difference } };

    const [oldLines, reportedLines] = [previous.lines, actual.diff.text].map((text) => new Set(text.split("\n")));
    const missedLine = current.lines.split("\n").find((line) => !oldLines.has(line) && !reportedLines.has(line));
    const hasChanged =
      previous.lines !== current.lines || `${previous.controls.sort()}` !== `${current.controls.sort()}`;
    if (missedLine || (hasChanged && !actual.diff.hasChanged)) return { mismatch: { edits, missedLine, hasChanged } };
    previous = current;
  }
  return { cacheHitCount };
}
