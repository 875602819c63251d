import { expect, test } from "bun:test";
import { findElement, getElementNames } from "../../support/bridge.ts";
import { LIBRARIES, WIDGET_ROUTES } from "../../support/widgets.ts";
import { createPooledFixture } from "./fixture.ts";

const { openUrl, site } = await createPooledFixture({ directory: LIBRARIES });
Object.assign(site.routes, WIDGET_ROUTES);
const openWidgetPage = (path) => openUrl(site.url + path);

/** On a busy machine its modules can load after the navigation has returned. A label shows once they have. */
async function openShoelacePage() {
  const tab = await openWidgetPage("/shoelace");
  await tab.act({ action: "wait", text: "Nickname" });
  return tab;
}

test("Shoelace: fields, checkboxes, selects and ranges", async () => {
  await using tab = await openShoelacePage();
  expect(findElement(await tab.type("Nickname", "ต้น"), "Nickname").value).toBe("ต้น");
  expect(findElement(await tab.type("Address", "1 Main"), "Address").value).toBe("1 Main");
  for (const name of ["Gift wrap", "Dark mode", "Express"])
    expect(findElement(await tab.click(name), name).checked).toBe(true);
  expect(findElement(await tab.act({ action: "select", name: "Fruit", text: "Mango" }), "Fruit").value).toBe("Mango");
  expect(findElement(await tab.act({ action: "press", name: "Volume", key: "ArrowRight" }), "Volume").value).toBe("1");
});

test("Shoelace: tabs, details, menus, trees, dialogs and links", async () => {
  await using tab = await openShoelacePage();
  expect((await tab.click("Advanced", "tab")).text).toBe("Advanced panel");
  expect((await tab.click("Shipping terms")).text).toBe("Ships in two days");
  expect(getElementNames(await tab.click("View"))).toContain("Roomy");
  expect((await tab.click("Roomy")).text).toBe("Picked Roomy");
  expect(getElementNames(await tab.act({ action: "press", name: "Trees", key: "ArrowRight" }))).toContain("Birch");
  expect((await tab.click("Open help")).text).toContain("Help text");
  expect((await tab.click("About")).code).toBe("covered");
  await tab.click("Close");
  expect((await tab.click("About")).text).toBe("About us");
});

test("jQuery UI: autocomplete, date picker, spinner, select menu and checkboxes", async () => {
  await using tab = await openWidgetPage("/jquery-ui");
  expect(getElementNames(await tab.type("Language", "Jav"))).toContain("JavaScript");
  expect(findElement(await tab.click("JavaScript"), "Language").value).toBe("JavaScript");
  expect((await tab.click("Day")).text).toContain("June 2026");
  expect((await tab.click("Next")).text).toContain("July 2026");
  expect(findElement(await tab.click("15", "link"), "Day").value).toBe("2026-07-15");
  expect(findElement(await tab.act({ action: "press", name: "Quantity", key: "ArrowUp" }), "Quantity").value).toBe("2");
  await tab.act({ action: "select", name: "Speed", role: "combobox", text: "Fast" });
  expect((await tab.read()).elements.find(({ role }) => role === "combobox").value).toBe("Fast");
  expect(findElement(await tab.click("Pool"), "Pool").checked).toBe(true);
});

test("jQuery UI: tabs, accordion, nested menu and dialog", async () => {
  await using tab = await openWidgetPage("/jquery-ui");
  expect((await tab.click("Specs", "tab")).text).toBe("Specs panel");
  expect((await tab.click("Warranty")).text).toBe("Two years");
  expect(getElementNames(await tab.act({ action: "hover", name: "Music" }))).toContain("Jazz");
  expect((await tab.click("Jazz")).text).toBe("Picked Jazz");
  expect((await tab.click("Show terms")).text).toContain("Terms text");
  expect((await tab.click("Close")).removed_text).toContain("Terms text");
});

test("AG Grid: sorting, paging, selecting, scrolling and filtering", async () => {
  await using tab = await openWidgetPage("/ag-grid");
  expect((await tab.click("Price", "columnheader")).text).toContain("Car 500");
  expect((await tab.click("Next Page")).text).toContain("Car 400");
  const checkbox = (await tab.read({ query: "toggle row selection Car 399" })).elements.find(
    ({ role }) => role === "checkbox",
  );
  expect((await tab.act({ action: "click", ref: checkbox.ref })).elements.some(({ checked }) => checked === true)).toBe(
    true,
  );
  expect((await tab.act({ action: "scroll", direction: "bottom" })).text).toContain("Car 301");
  expect(
    (await tab.act({ action: "type", role: "textbox", name: "Make Filter Input", text: "Car 77" })).text,
  ).toContain("8924");
});

test("a cookie consent dialog covers the page until it is dismissed", async () => {
  await using tab = await openWidgetPage("/consent");
  expect((await tab.click("About")).code).toBe("covered");
  await tab.click("Manage preferences");
  expect((await tab.click("Analytics", "checkbox")).changed).toBe(true);
  expect((await tab.click("Save preferences")).text).toBe("Allowed: necessary,analytics");
  expect((await tab.click("About")).text).toBe("About us");
});

test("Swagger UI: a GET operation is executed, and a DELETE operation is refused", async () => {
  await using tab = await openWidgetPage("/swagger");
  const openOperation = async (summary) => {
    await tab.click(summary, "button");
    await tab.click("Try it out");
  };
  await openOperation("List pets");
  await tab.type("species", "cat");
  expect((await tab.click("Execute")).text).toContain("Tom the cat");
  await tab.go(`${site.url}/swagger`);
  await openOperation("Drop all pets");
  expect(await tab.click("Execute")).toMatchObject({ code: "refused", kind: "delete" });
  expect(site.getRequests("/api/pets").map(({ method }) => method)).toEqual(["GET"]);
});
