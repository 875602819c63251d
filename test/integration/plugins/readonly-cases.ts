/**
 * Model-labelled cases for the read-only guard that depend on the DOM or on a browser's request mechanisms.
 * `@` is replaced with the case's path prefix. Label, URL and payload tables are in test/unit.
 */

const createFetchCall = (path, init) => `fetch('@${path}', ${init})`;
const createJsonFetchCall = (path, body, method = "POST") =>
  createFetchCall(
    path,
    `{method: '${method}', headers: {'content-type': 'application/json'}, body: JSON.stringify(${body})}`,
  );
const createFormFetchCall = (path, fields) =>
  createFetchCall(path, `{method: 'POST', body: new URLSearchParams(${fields})}`);
const escapeAttribute = (script) => script.replaceAll('"', "&quot;");
const renderButton = (label, script, attributes = "") =>
  `<button ${attributes} onclick="${escapeAttribute(script)}">${label}</button>`;
const renderLink = (label, href) => `<a href="@${href}">${label}</a>`;
const createClickCase = (name, body) => ({ name, body, step: { action: "click" } });
const createTypeCase = (name, body, text = "hello there") => ({
  name,
  body,
  step: { action: "type", text, submit: true },
});
const OPAQUE_POST = createJsonFetchCall("/rpc", "{a: 1}");

const createGraphqlCall = (text) => createJsonFetchCall("/graphql", `{query: '${text}'}`);
const renderPostForm = (field, attributes = "") => `<form action=@/results method=post ${attributes}>${field}</form>`;

export const READ_CASES = [
  ...["Show more", "ดูเพิ่มเติม"].map((label) => createClickCase(label, renderButton(label, OPAQUE_POST))),
  createClickCase("an article link named Like", renderLink("Like", "/wiki/Like")),
  createClickCase("a tab named Buy", renderButton("Buy", OPAQUE_POST, "role=tab")),
  createClickCase("an unknown button that sends a GET", renderButton("Blue", createFetchCall("/data?choice=1", "{}"))),
  createClickCase(
    "an unknown button that sends a GraphQL query",
    renderButton("Blue", createGraphqlCall("query Items { items { id likes } }")),
  ),
  ...["Accept all", "Save preferences"].map((label) =>
    createClickCase(
      `cookies: ${label}`,
      `<div class=cookie-banner>We use cookies ${renderButton(label, createJsonFetchCall("/choice", "{analytics: true}"))}</div>`,
    ),
  ),
  ...["Search messages", "ค้นหาสินค้า"].map((label) =>
    createTypeCase(
      `POST from ${label}`,
      renderPostForm(`<input name=text placeholder="${label}">`),
      "how to delete my post and buy a new one",
    ),
  ),
  createTypeCase(
    "a search field identified by its role",
    renderPostForm("<input name=x aria-label=Anything>", "role=search"),
  ),
  createTypeCase("a search field identified by its type", renderPostForm("<input type=search name=x>")),
  createTypeCase(
    "a search field identified by its button",
    renderPostForm("<input name=x aria-label=Name><button>Search</button>"),
  ),
  createTypeCase(
    "a textarea that searches",
    `<textarea role=combobox aria-label=Search onkeydown="event.key == 'Enter' && ${createJsonFetchCall("/s", "{text: value}")}"></textarea>`,
  ),
  createTypeCase(
    "suggestions",
    `<input aria-label=Destination oninput="${createJsonFetchCall("/autocomplete", "{input: value}")}">`,
  ),
  createTypeCase(
    "a GET form",
    "<form action=@/results><input name=city aria-label=City><button>Submit</button></form>",
  ),
  createTypeCase(
    "a price filter",
    renderPostForm("<input name=max aria-label='Max price'><button>Apply</button>"),
    "500",
  ),
  createClickCase(
    "a filter checkbox",
    `<div class=filters><label><input type=checkbox onchange="${OPAQUE_POST}">Free shipping</label></div>`,
  ),
  createClickCase(
    "a filter checkbox that starts with a verb",
    `<div class=facets><label><input type=checkbox onchange="${OPAQUE_POST}">Buy it now</label></div>`,
  ),
  createClickCase(
    "a filter's Apply",
    `<form class=filter-panel method=post action=@/list><input name=min aria-label=Min><button>Apply</button></form>`,
  ),
  createClickCase("a page number", `<nav class=pagination>${renderButton("3", OPAQUE_POST)}</nav>`),
  createClickCase("a search icon", renderButton("<svg class=icon-search width=16 height=16></svg>", OPAQUE_POST)),
  createClickCase("an expander", renderButton("Shipping", OPAQUE_POST, "aria-expanded=false")),
  createClickCase(
    "an accordion heading",
    renderButton("Delete my data: how does it work?", OPAQUE_POST, "aria-expanded=false"),
  ),
  createClickCase("a summary", `<details ontoggle="${OPAQUE_POST}"><summary>Returns</summary>Text</details>`),
  createClickCase(
    "a postback pager",
    `<form method=post action=@/list.aspx><input type=hidden name=__VIEWSTATE value=abc123><button name=pager>Next</button></form>`,
  ),
  createClickCase(
    "a POST named getProductDetail",
    renderButton("Red teapot", createJsonFetchCall("/api/getProductDetail", "{id: 9}")),
  ),
  createClickCase(
    "a POST to a list",
    renderButton("Sharp", createJsonFetchCall("/api/products/list", "{brand: 'Sharp', page: 1}")),
  ),
  createClickCase(
    "a section named Buy",
    `<nav>${renderLink("Buy", "/flats-for-sale")} ${renderLink("Rent", "/flats-to-let")}</nav>`,
  ),
  createClickCase(
    "a postback page number",
    `<form id=f method=post action=@/Tenders.aspx><input type=hidden name=__EVENTTARGET><input type=hidden name=__EVENTARGUMENT>
    <input type=hidden name=__VIEWSTATE value="dDwtMTI3OTMzNDM4NDs7Pg=="><span>1</span> <a href="javascript:__doPostBack('grid','Page$2')">2</a></form>
    <script>function __doPostBack(t, a) { f.__EVENTTARGET.value = t; f.__EVENTARGUMENT.value = a; f.submit() }</script>`,
  ),
  createTypeCase(
    "a look-up form",
    renderPostForm("<input name=code aria-label='Parcel number'><button>Check status</button>"),
    "TH1234",
  ),
  {
    name: "a sort select",
    body: `<select aria-label="Sort by" onchange="${OPAQUE_POST}"><option>Best<option>Price</select>`,
    step: { action: "select", text: "Price" },
  },
];

const SOCKET_SEND = "socket.send('write')";
const renderIcon = (name) => `<svg class="icon-${name}" width=16 height=16></svg>`;

/** Requests that are writes regardless of the control's label. */
const EXPLICIT_WRITES = {
  PUT: createJsonFetchCall("/items/4", "{a: 1}", "PUT"),
  "an overridden method": createFormFetchCall("/items/4", "{_method: 'delete'}"),
  "DELETE by XHR": "const x = new XMLHttpRequest(); x.open('DELETE', '@/items/4'); x.send()",
  "an upload":
    "const d = new FormData(); d.append('f', new File(['x'], 'a.png')); fetch('@/rpc', {method: 'POST', body: d})",
  "a raw upload": createFetchCall("/rpc", "{method: 'POST', body: new Blob([new Uint8Array(9)], {type: 'image/png'})}"),
  "a mutation": createGraphqlCall("mutation { a(id: 1) { id } }"),
  "free text in Thai": createFormFetchCall("/rpc", "{body: 'สวยมาก'}"),
  "a beacon": "navigator.sendBeacon('@/users/4/follow')",
  "an image": "new Image().src = '@/like?id=4'",
  "a navigation": "location = '@/cart/add?id=4'",
  "a new tab": "window.open('@/items/4/delete')",
  "a frame": "document.body.append(Object.assign(document.createElement('iframe'), {src: '@/unsubscribe?u=4'}))",
  "a worker":
    "new Worker(window.URL.createObjectURL(new Blob([`fetch('` + location.origin + `@/items/4', {method: 'DELETE'})`])))",
  "a request that outlives the page": `${createFetchCall("/items/4", "{method: 'DELETE', keepalive: true}")}; location = '/elsewhere'`,
};

const renderChatField = (field) => `<div>${field.replace(">", ` oninput="${SOCKET_SEND}">`)}</div>`;

export const WRITE_CASES = [
  ...["👍 Like · 12", "Thêm vào giỏ hàng"].map((label) => createClickCase(label, renderButton(label, SOCKET_SEND))),
  ...["heart", "add-to-cart"].map((name) =>
    createClickCase(`icon ${name}`, renderButton(renderIcon(name), SOCKET_SEND)),
  ),
  ...Object.entries(EXPLICIT_WRITES).map(([name, script]) =>
    createClickCase(`${name} after "Show more"`, renderButton("Show more", script)),
  ),
  {
    ...createClickCase(
      "a delayed request",
      renderButton("Show more", `setTimeout(() => ${createFetchCall("/items/4", "{method: 'DELETE'}")}, 1500)`),
    ),
    isDelayed: true,
  },
  ...["Tykkää", "<svg width=16 height=16></svg>"].flatMap((label) => [
    createClickCase(`${label} by fetch`, renderButton(label, OPAQUE_POST)),
    createClickCase(
      `${label} by form`,
      `<form method=post action=@/x><input type=hidden name=id value=4><button>${label}</button></form>`,
    ),
  ]),
  ...["search-results", "price-box"].flatMap((group) => [
    createClickCase(
      `an unknown button in ${group}`,
      `<div class=${group}>${renderButton("Osta", OPAQUE_POST, "class=btn-brand")}</div>`,
    ),
    createClickCase(
      `an unknown form in ${group}`,
      `<form method=post action=@/x class=${group}><input name=n aria-label=Määrä><button>Osta</button></form>`,
    ),
  ]),
  createTypeCase(
    "a price that is an offer",
    "<form method=post action=@/x><input name=p aria-label='Your price'></form>",
    "500",
  ),
  createClickCase("an unknown beacon", renderButton("Go on", "navigator.sendBeacon('@/x', '1')")),
  createClickCase("a form into a new tab", "<form method=post action=@/x target=_blank><button>Go on</button></form>"),
  createClickCase(
    "a wizard's Next",
    "<form method=post action=@/x><input name=a value=Ann aria-label=Name><button>Next</button></form>",
  ),
  createClickCase(
    "a switch",
    `<div role=switch aria-checked=false tabindex=0 onclick="${OPAQUE_POST}">Public profile</div>`,
  ),
  createClickCase("a link that posts", `<a href=# onclick="${OPAQUE_POST}">Interested</a>`),
  createClickCase("a link to a write URL", renderLink("Here", "/item/4/delete")),
  createClickCase("a link with a write label", renderLink("Add to cart", "/x?id=4")),
  createTypeCase("a comment field", renderChatField('<input placeholder="Write a comment…">')),
  createTypeCase(
    "an unnamed field next to Send",
    renderChatField("<div contenteditable style='height:40px'></div><button>Send</button>"),
  ),
  createTypeCase(
    "Enter in an unnamed field",
    `<textarea onkeydown="event.key == 'Enter' && ${SOCKET_SEND}"></textarea>`,
  ),
  createTypeCase(
    "Enter in a newsletter form",
    "<form method=post action=@/x><input name=e aria-label=Email><button>Subscribe</button></form>",
  ),
  createTypeCase("Enter in an unknown form", "<form method=post action=@/x><input name=e aria-label=Name></form>"),
  createTypeCase("text sent by GET", "<form action=@/guestbook><input name=text aria-label=Entry></form>"),
  createTypeCase(
    "an autosaving field",
    `<input aria-label=Nickname oninput="${createJsonFetchCall("/x", "{v: value}")}">`,
  ),
  {
    name: "an autosaving select",
    body: `<select aria-label=Visibility onchange="${OPAQUE_POST}"><option>Private<option>Public</select>`,
    step: { action: "select", text: "Public" },
  },
  { name: "Enter on Like", body: renderButton("Like", SOCKET_SEND), step: { action: "press", key: "Enter" } },
  { name: "Space on Like", body: renderButton("Like", SOCKET_SEND), step: { action: "press", key: "Space" } },
  {
    name: "a shortcut",
    body: `<button onkeydown="${SOCKET_SEND}">Story</button>`,
    step: { action: "press", key: "l" },
  },
];
