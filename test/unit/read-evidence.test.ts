/** Model-labelled cases for the rule that traffic after an input needs evidence that it reads. */
import { expect, test } from "bun:test";
import { describeBinaryFrame, TrafficPatterns } from "../../plugins/browser/network/traffic-patterns.ts";
import { classifyAction } from "../../plugins/readonly/action-classifier.ts";
import { classifyInput } from "../../plugins/readonly/input-classifier.ts";
import { detectWriteInRequest } from "../../plugins/readonly/request-classifier.ts";
import { createControl, createPageRequest, PAGE_URL } from "./fixtures.ts";

const click = (role, name, traits, state) => ({
  action: { action: "click" },
  control: { ...createControl(role, name, traits), ...state },
});
const clickLink = (name, path, traits) => click("link", name, traits, { href: new URL(path, PAGE_URL).href });
const type = (name, text, traits, submit) => ({
  action: { action: "type", text, submit },
  control: createControl("textbox", name, { field: "line", ...traits }),
});
const select = (name, option, traits) => ({
  action: { action: "select", option },
  control: createControl("combobox", name, traits),
});
const post = (path, data) => ({ path, method: "POST", body: JSON.stringify(data) });
const frame = (data) => ({
  type: "socket",
  method: "POST",
  body: typeof data === "string" ? data : JSON.stringify(data),
});
const callLivewire = (method, updates = {}) => {
  const snapshot = JSON.stringify({
    data: { text: "one two three four five six" },
    memo: { method: "GET" },
    checksum: "a1",
  });
  return post("/livewire/update", {
    components: [{ snapshot, updates, calls: method ? [{ method, params: [2] }] : [] }],
  });
};
const postBack = (argument) => ({
  ...post("/Tenders.aspx"),
  type: "page",
  body: `__EVENTTARGET=grid&__EVENTARGUMENT=${argument}&__VIEWSTATE=dDwtMTI3`,
});

const UNKNOWN = click("button", "Blue");
const READ = click("button", "Show more");
const REMARKS = type("Remarks", "New text", { field: "multiline" });
const OPAQUE = post("/rpc", { a: 1 });
const TOKEN = "token=5d1e88a0c47b92f36e";
const isSent = (recentActions, request) => !detectWriteInRequest(createPageRequest(recentActions, request), PAGE_URL);

test.each([
  [true, post("/api/getProductDetail", { id: 9 })],
  [true, post("/api/products/list", { brand: "Sharp" })],
  [true, post("/api/cart/getItems", {})],
  [true, post("/shop.v1.Catalog/ListOrders", {})],
  [true, post("/api/products", { brand: "Sharp", page: 1 })],
  [true, post("/rpc", { method: "torrent-get", arguments: { ids: [1] } })],
  [true, post("/rpc", { jsonrpc: "2.0", id: 1, method: "products.list" })],
  [true, post("/api/cart", { action: "get" })],
  [true, post("/graphql", { operationName: "GetProduct", extensions: { persistedQuery: { sha256Hash: "ab12" } } })],
  [true, post("/graphql", { operationName: "ProductDetail" })],
  [true, post("/graphql", { operationName: "ItemPage" })],
  [true, post("/rpc", { method: "free-space", path: "/data" })],
  [true, frame("\0\0\u0001\0")],
  [false, post("/graphql", { operationName: "ArchivePage" })],
  [true, callLivewire("gotoPage")],
  [true, postBack("Page%242")],
  [true, postBack("Sort%24Name")],
  [true, { path: `/api/search?q=a&${TOKEN}` }],
  [true, { path: `/files/report.pdf?${TOKEN}` }],
  [true, { path: `/callback?${TOKEN}`, isRedirect: true }],
  [true, { path: "/feed?pageToken=5d1e88a0c47b92f36e" }],
  [true, frame("2")],
  [true, frame({ type: "ping" })],
  [true, frame([null, "7", "phoenix", "heartbeat", {}])],
  [true, frame('42["getItems",{"a":1}]')],
  [true, frame({ type: "subscribe", payload: { query: "subscription { prices }" } })],
  [true, frame('\u0001\u0030\u0001\uFFFD\u0007\u0028{"user":{"name":"Ann"}}')],
  [true, frame('\u0001\u0030\u0001\uFFFD\u0007\u0028{"autosave":true,"user":{"name":"Ann"},"cursors":[]}')],
  [true, frame({ action: "events", limit: 60, user: "ann" })],
  [false, frame({ action: "removeEvents", limit: 60 })],
  [false, frame({ action: "quota", limit: 60 })],
  [false, frame({ action: "wakeDevices", group: "office" })],
  [true, post("/ajax", { call: "userlist" })],
  [true, post("/ajax", { call: "filedetails", id: 4 })],
  [false, post("/ajax", { call: "wipehistory" })],
  [false, post("/ajax", { call: "wishlist", id: 4 })],
  [false, OPAQUE],
  [false, post("/rpc", { method: "torrent-stop" })],
  [false, post("/rpc", [{ method: "user.get" }, { method: "user.frobnicate" }])],
  [false, post("/rpc", { method: "getOrCreateList" })],
  [false, post("/rpc", { method: "saveSearch" })],
  [false, post("/rpc", { type: "list", name: "Gifts" })],
  [false, post("/graphql", { operationName: "UpdateStatus" })],
  [false, post("/api/saved-search", { q: "tea" })],
  [false, post("/api/wish-list", {})],
  [false, post("/messages/8/read", {})],
  [false, post("/tickets/8/status", { value: 2 })],
  [false, post("/api/items", { id: 3, page: 2, sort: "date" })],
  [false, post("/api/query", { sql: "DELETE FROM notes" })],
  [false, post("/poll", { choice: 2 })],
  [false, callLivewire("archive")],
  [false, callLivewire(undefined, { isPublic: true })],
  [false, postBack("Delete%240")],
  [false, { path: `/notes/visibility?${TOKEN}&level=all&id=8` }],
  [false, { path: "/x?_wpnonce=5d1e88a0c4", type: "asset" }],
  [false, frame("op 4")],
  [false, frame("\0\u0002\u0011\uFFFD")],
  [false, frame({ header: { msg_type: "execute_request" } })],
])("after an unrecognized control, sent=%p for %j", (expected, request) => {
  expect(isSent([UNKNOWN], request)).toBe(expected);
});

test.each([
  [true, frame("op 4")],
  [true, frame({ type: "subscribe", topic: "news" })],
  [true, frame({ type: "mark_seen" })],
  [true, callLivewire("setPage")],
  [true, callLivewire(undefined, { search: "tea" })],
  [true, { path: `/ajax/pagelet?${TOKEN}` }],
  [true, post("/ajax", { action: "closed-tickets", page: 2 })],
  [true, post("/ajax", { action: "tickets", closed: true })],
  [false, post("/ajax", { action: "collapsed-panels", collapsed: "news" })],
  [true, frame({ action: "loginTokens" })],
  [true, post("/api/settings", { keys: ["theme"] })],
  [false, post("/api.php", { action: "options", change: "legend=collapsed" })],
  [false, frame({ header: { msg_type: "execute_request" } })],
  [false, frame("delete 4")],
  [false, frame('42["sendMessage",{}]')],
  [false, frame({ type: "click", event: "like" })],
  [false, frame({ text: "Nice one" })],
  [false, post("/tickets/8/close", {})],
  [false, { path: `/notes/8/hide?${TOKEN}` }],
  [false, { ...OPAQUE, isRetry: true }],
])("after a read control, sent=%p for %j", (expected, request) => {
  expect(isSent([READ], request)).toBe(expected);
});

test.each([
  [true, { action: "groupMembers", group: "office" }],
  [false, { action: "removeMembers", group: "office" }],
  [false, { action: "reboot", group: "office" }],
  [false, { a: 1 }],
])("after an unrecognized control that changed the route, sent=%p for %j", (expected, data) => {
  expect(isSent([{ ...UNKNOWN, hasChangedRoute: true }], frame(data))).toBe(expected);
});

test("an expander may load its content, and succeeds without storing its state", () => {
  const expander = click("button", "Activity", {}, { expanded: true });
  expect(isSent([expander], post("/ajax", { panel: "activity" }))).toBe(true);
  const request = createPageRequest([expander], post("/ajax", { panel: "activity", collapsed: true }));
  expect(detectWriteInRequest(request, PAGE_URL)).toMatchObject({ kind: "edit", incidental: true });
});

const MENU_TRAITS = { hints: "aria-haspopup" };
test.each([
  ["filter", click("button", "Account", MENU_TRAITS)],
  ["filter", click("button", "Edit Preferences…")],
  ["unknown", click("button", "Create…", MENU_TRAITS, { expanded: false })],
  ["unknown", click("button", "Add File", MENU_TRAITS, { expanded: false })],
  ["edit", click("button", "Create…")],
  ["like", click("button", "Like", MENU_TRAITS, { expanded: false })],
])("a control that opens a menu or a dialog has class or kind %s: %j", (expected, input) => {
  expect(classifyAction(input, PAGE_URL).kind ?? classifyInput(input, PAGE_URL)).toBe(expected);
});

test.each([
  [false, { ...post("/users/me", { meta: { persisted_preferences: { tips: false } } }), method: "PUT" }],
  [false, { ...post("/api/settings/editor", { tabs: 4 }), method: "PUT" }],
  [false, post("/api.php", { action: "options", optionname: "limit", optionvalue: 50 })],
  [true, post("/api/getPreferences", { value: "all" })],
  [true, post("/api/feed", { options: { value: 2 } })],
  [true, { ...post("/api/session/notes.txt", { format: "text" }), method: "PUT" }],
])("in a page that the bridge opened and gave no input, sent=%p for %j", (expected, request) => {
  const navigation = { action: { action: "navigate", url: PAGE_URL } };
  const onLoad = { ...request, hasInput: false, onLoad: true };
  expect(isSent([navigation], onLoad)).toBe(expected);
  expect(isSent([], { ...onLoad, earlierActions: [navigation] })).toBe(expected);
  expect(isSent([], onLoad)).toBe(true);
});

test.each([true, false])("a refused preference is incidental if the page also stores it by itself: %p", (isRoutine) => {
  const preference = {
    ...post("/users/me", { _method: "PUT", preferences: { tips: 0 } }),
    isRoutineEndpoint: isRoutine,
  };
  expect(detectWriteInRequest(createPageRequest([UNKNOWN], preference), PAGE_URL).incidental).toBe(isRoutine);
});

test("a checkbox that selects a row for deletion is a write only outside a form", () => {
  const form = { action: PAGE_URL, method: "POST", fields: [], submitName: "Delete selected" };
  expect(classifyAction(click("checkbox", "", { hints: "delete[7]", form }), PAGE_URL)).toBe("unknown");
  expect(classifyAction(click("checkbox", "", { hints: "delete[7]" }), PAGE_URL)).toMatchObject({ kind: "delete" });
});

const NAVIGATE = { action: { action: "navigate", url: PAGE_URL } };
const TICKET_LINK = clickLink("Spring", "/tickets/9");
const FILTER_LIST = select("Milestone", "Spring", { ancestorLabels: "filter" });
const PROFILE = { path: `/profile?id=4&${TOKEN}`, type: "page" };
const late = (earlierActions, request) => ({ ...request, earlierActions, inputAgeMs: 60_000 });

test.each([
  ["a late POST after an unrecognized control", false, [], late([UNKNOWN], OPAQUE)],
  ["a late POST after reads", true, [], late([READ], OPAQUE)],
  ["a late PUT after reads", false, [], late([READ], { ...OPAQUE, method: "PUT" })],
  ["a late poll", true, [], late([UNKNOWN], post("/api/poll", {}))],
  ["a known heartbeat", true, [UNKNOWN], { ...frame("op 1"), isBackgroundRequest: true }],
  [
    "a known poll with typed text",
    false,
    [],
    late([REMARKS], { ...post("/x", ["New text"]), isBackgroundRequest: true }),
  ],
  ["a beacon on leaving", false, [NAVIGATE], { ...OPAQUE, earlierActions: [REMARKS] }],
  ["a read after typing", true, [READ], { ...OPAQUE, earlierActions: [REMARKS] }],
  ["an autosave during a read", false, [READ], { ...post("/x", ["New text"]), earlierActions: [REMARKS] }],
  [
    "an item's save during a read",
    false,
    [READ],
    { ...post("/items/3", 1), earlierActions: [click("checkbox", "Gas")] },
  ],
  ["a delayed POST during a read", false, [UNKNOWN, READ], { ...OPAQUE, inputAgeMs: 400 }],
  [
    "a search with its fields",
    true,
    [type("City", "Chiang Mai"), click("button", "Search")],
    post("/x", ["Chiang Mai"]),
  ],
  ["a partly typed search term", true, [type("Search", "Chiang Mai")], frame({ text: "Chiang Ma" })],
  ["a link that goes nowhere", false, [TICKET_LINK], OPAQUE],
  ["a link that navigates", true, [{ ...TICKET_LINK, hasNavigated: true }], OPAQUE],
  ["a link to the current route", true, [{ ...clickLink("Spring", PAGE_URL), hasNavigated: true }], OPAQUE],
  ["a request for a link's route", true, [TICKET_LINK], post("/ajax/navigation", { route_url: "/tickets/9" })],
  ["a link that posts a return address", false, [TICKET_LINK], post("/x", { redirect: "/tickets/9" })],
  ["a filter list", true, [FILTER_LIST], OPAQUE],
  ["a filter list that saves", false, [FILTER_LIST], post("/issues/milestone?issue_ids=1", {})],
  [
    "a list that saves when it closes",
    false,
    [{ action: { action: "press", key: "Escape" } }],
    { ...post("/issues/3", 1), earlierActions: [FILTER_LIST] },
  ],
  ["a link with a rare token", false, [clickLink("Ann", PROFILE.path)], PROFILE],
  ["a link with a common token", true, [clickLink("Ann", PROFILE.path, { commonParameters: ["token"] })], PROFILE],
  [
    "a link with a polled token",
    true,
    [clickLink("Ann", PROFILE.path)],
    { ...PROFILE, backgroundParameters: ["token"] },
  ],
  ["a sign-in URL", true, [NAVIGATE], { path: `/lab?${TOKEN}`, type: "page", hasInput: false }],
])("%s: sent=%p", (_, expected, recentActions, request) => {
  expect(isSent(recentActions, request)).toBe(expected);
});

test.each([
  ["read", READ],
  ["read", click("tab", "Photos")],
  ["read", click("button", "Shipping", {}, { expanded: false })],
  ["read", type("Search", "tea")],
  ["read", { action: { action: "scroll" } }],
  ["read", clickLink("Next", "#")],
  ["read", clickLink("2", "/page?page=2")],
  ["filter", select("Sort by", "Price")],
  ["filter", click("checkbox", "In stock", { ancestorLabels: "facets" })],
  ["passive", TICKET_LINK],
  ["passive", clickLink("Buy", "/buy?page=2", { region: "navigation" })],
  ["passive", click("button", "Close", { region: "dialog" })],
  ["passive", click("textbox", "Nickname", { field: "line" })],
  ["unknown", clickLink("Close", "")],
  ["unknown", clickLink("Buy", "/x?id=4")],
  ["unknown", click("button", "Pause All Torrents")],
  ["unknown", click("switch", "Show my address")],
  ["unknown", select("Category", "Garden")],
  ["unknown", { action: { action: "press", key: "ArrowDown" }, control: createControl("radio", "Public") }],
])("class %s for %j", (expected, input) => {
  expect(classifyInput(input, PAGE_URL)).toBe(expected);
});

test.each([
  [true, ['{"op":1,"d":7}'], '{"op":1,"d":8}'],
  [true, ["__req=a&t=1699999999001"], "__req=b&t=1699999999402"],
  [true, ["n=0"], "n=1"],
  [false, ['{"op":1,"d":7}'], '{"op":4,"d":7}'],
  [false, ["[1,700]"], "[4,700]"],
  [false, ["op 1"], "rm 1"],
  [true, [describeBinaryFrame(Buffer.of(9, 1, 0, 7))], describeBinaryFrame(Buffer.of(9, 1, 0, 8))],
  [false, [describeBinaryFrame(Buffer.of(0, 2, 0))], describeBinaryFrame(Buffer.of(0, 2, 1, 5))],
  [false, [describeBinaryFrame(Buffer.alloc(16).fill(1, 2))], describeBinaryFrame(Buffer.alloc(16).fill(2, 2))],
  [false, ["doc_id=9101"], "doc_id=6602"],
  [false, ['{"paid":0}', '{"paid":0}'], '{"paid":1}'],
  [false, ['{"method":"get"}'], '{"method":"set"}'],
  [false, ['{"changes":[]}'], '{"changes":[3]}'],
])("similar=%p for earlier bodies %j and body %s", (expected, earlierBodies, body) => {
  const patterns = new TrafficPatterns();
  for (const earlierBody of earlierBodies) patterns.add({ method: "POST", url: PAGE_URL, body: earlierBody });
  expect(patterns.hasSimilar({ method: "POST", url: PAGE_URL, body })).toBe(expected);
});
