import { expect, test } from "bun:test";
import { detectWriteInRequest } from "../../plugins/readonly/request-classifier.ts";
import { READ_LINKS } from "./action-classifier-cases.ts";
import { createControl, createPageRequest, PAGE_URL } from "./fixtures.ts";

const createJsonRequest = (path, data, method = "POST") => ({
  path,
  method,
  headers: { "content-type": "application/json" },
  body: JSON.stringify(data),
});
const createFormRequest = (path, fields) => ({
  path,
  method: "POST",
  headers: { "content-type": "application/x-www-form-urlencoded" },
  body: String(new URLSearchParams(fields)),
});
const createGraphqlRequest = (query) => createJsonRequest("/graphql", { query });
const OPAQUE_POST = createJsonRequest("/rpc", { a: 1 });
const PERSISTED_QUERY = { extensions: { persistedQuery: { sha256Hash: "ab12" } } };

/** "Show more" is a read control; "Go on" is an unknown one. */
function detectWriteAfterClick(label, request) {
  const recentActions = [{ action: { action: "click" }, control: createControl("button", label) }];
  return detectWriteInRequest(createPageRequest(recentActions, request), PAGE_URL);
}

test.each([
  ["PUT", "edit", createJsonRequest("/items/4", { a: 1 }, "PUT")],
  ["PATCH", "edit", createJsonRequest("/items/4", { a: 1 }, "PATCH")],
  ["DELETE", "delete", { path: "/items/4", method: "DELETE" }],
  ["a method override field", "delete", createFormRequest("/items/4", { _method: "delete" })],
  ["a method override header", "delete", { ...OPAQUE_POST, headers: { "x-http-method-override": "DELETE" } }],
  ["a binary body", "upload", { ...OPAQUE_POST, headers: { "content-type": "image/png" } }],
  ["a mutation", "edit", createGraphqlRequest("mutation { a(id: 1) { id } }")],
  ["a mutation after a comment", "edit", createGraphqlRequest("# query\n mutation Do { a }")],
  ["a mutation in a batch", "edit", createJsonRequest("/graphql", [{ query: "{ a }" }, { query: "mutation B { b }" }])],
  [
    "a named mutation",
    "like",
    createFormRequest("/graphql", { fb_api_req_friendly_name: "CometUFIFeedbackReactMutation", doc_id: 1 }),
  ],
  [
    "a persisted mutation",
    "like",
    createJsonRequest("/graphql", { operationName: "AddToWishlist", ...PERSISTED_QUERY }),
  ],
  [
    "a mutation in the path",
    "like",
    createJsonRequest("/graphql/lI07N6Otwv1P/FavoriteTweet", { variables: { id: 1 } }),
  ],
  ["free text", "post", createJsonRequest("/rpc", { comment: "Nice one" })],
  ["free text in Thai", "post", createFormRequest("/rpc", { body: "สวยมาก" })],
  [
    "nested free text",
    "post",
    createJsonRequest("/rpc", { data: { x: "I really think that this is a great product" } }),
  ],
  ["a verb in the path", "like", createJsonRequest("/posts/4/like", {})],
  ["a verb in a parameter", "cart", createFormRequest("/ajax.php", { action: "add_to_cart", id: 4 })],
  ["a verb in a GET", "like", { path: "/vote?id=4&how=up" }],
])("%s is a write of kind %s, even after a read control", (_, expectedKind, request) => {
  expect(detectWriteAfterClick("Show more", request)?.kind).toBe(expectedKind);
});

test.each([
  ["an opaque POST", "Show more", OPAQUE_POST],
  ["a page of comments", "Load more", createJsonRequest("/comments", { post: 4, cursor: "abc" })],
  ["a page of likes", "Show more", createJsonRequest("/likes", { page: 2 })],
  ["a persisted query", "Next", createJsonRequest("/graphql", PERSISTED_QUERY)],
  [
    "a search API query",
    "Sort by date",
    createJsonRequest("/items/_search", { query: { match: { title: "a b c d e f g h" } } }),
  ],
  ["a GET", "Go on", { path: "/data?choice=1" }],
  ["a GraphQL query", "Go on", createGraphqlRequest("query Items { items { id likes comments { text } } }")],
  [
    "a named query",
    "Go on",
    createFormRequest("/graphql", { fb_api_req_friendly_name: "ProfilePhotosQuery", doc_id: 123 }),
  ],
  ["a query with a mutation in a string", "Go on", createGraphqlRequest('{ search(text: "} mutation X {") { id } }')],
  ["a background request", "Go on", { ...OPAQUE_POST, method: "PUT", isBackgroundRequest: true }],
  [
    "a request from a page without input",
    "Go on",
    { ...OPAQUE_POST, method: "PUT", recentActions: [], hasInput: false },
  ],
])("%s is allowed after a click on %s", (_, label, request) => {
  expect(detectWriteAfterClick(label, request)).toBeUndefined();
});

test.each(READ_LINKS)("the navigation of link %s to %s is allowed", (label, path) => {
  const control = { ...createControl("link", label), href: new URL(path, PAGE_URL).href };
  const recentActions = [{ action: { action: "click" }, control }];
  expect(detectWriteAfterClick(label, { path, type: "page", recentActions })).toBeUndefined();
});

test.each([
  ["an opaque POST", "Go on", { kind: "submit", incidental: false }, OPAQUE_POST],
  ["a telemetry POST", "Go on", { kind: "submit", incidental: true }, createJsonRequest("/analytics", { a: 1 })],
  [
    "a tracking mutation",
    "Go on",
    { kind: "edit", incidental: true },
    createGraphqlRequest("mutation StorySeen { a }"),
  ],
  ["a generic PUT", "Go on", { kind: "edit", incidental: false }, { ...OPAQUE_POST, method: "PUT" }],
  [
    "a routine PUT",
    "Go on",
    { kind: "edit", incidental: true },
    { ...OPAQUE_POST, method: "PUT", isRoutineEndpoint: true },
  ],
  ["a generic PUT", "Show more", { kind: "edit", incidental: true }, { ...OPAQUE_POST, method: "PUT" }],
])("%s after a click on %s is refused as %j", (_, label, expected, request) => {
  expect(detectWriteAfterClick(label, request)).toMatchObject(expected);
});
