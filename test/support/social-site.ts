import { startSite } from "./site.ts";

const TOKEN = "NAcM7f3k9Qx2Lp8v:17:1699";
const createUrl = (path) => `${path}${path.includes("?") ? "&" : "?"}csrf_token=${encodeURIComponent(TOKEN)}`;

const SCRIPT = `<script>
const token = "${TOKEN}";
let sequence = 9;
const socket = new WebSocket("/socket");
const show = (text) => { out.textContent = text + " " + sequence++ };
const post = (path, fields) =>
  fetch(path, { method: "POST", body: new URLSearchParams({ csrf_token: token, __req: (sequence++).toString(36), ...fields }) });
const opaque = (id) => post("/api/graphql/", { doc_id: id, variables: '{"scale":1}' }).then(() => show("Loaded"));
const named = (name, id) => post("/api/graphql/", { fb_api_req_friendly_name: name, doc_id: id }).then(() => show("Loaded"));
const get = (path) => fetch(path + "&csrf_token=" + token).then(() => show("Loaded"));
const frame = (fields) => { socket.send(JSON.stringify({ seq: sequence++, ...fields })); show("Sent") };
const route = (link, id) => { opaque(id); history.pushState(0, "", link.href); return false };
socket.onopen = () => {
  const beat = () => { socket.send(JSON.stringify({ op: 1, d: sequence++ })); post("/ajax/sync", { clock: Date.now() }) };
  beat();
  beat();
  setInterval(beat, 400);
  out.textContent = "Connected";
};
let hasScrolled;
onscroll = () => { if (!hasScrolled && scrollY > 900) { hasScrolled = true; opaque(9120) } };
</script>`;

const BODY = `<nav><a href="${createUrl("/")}">Home</a> <a href="${createUrl("/profile?id=4")}">Somchai</a>
<a href="${createUrl("/groups")}" onclick="return route(this, 9101)">Groups</a>
<a href="${createUrl("/watch")}" onclick="frame({ op: 9102 }); setTimeout(() => history.pushState(0, '', href), 20); return false">Videos</a>
<a href=/events onclick="history.pushState(0, '', href); setTimeout(opaque, 50, 9115); return false">Events</a>
<a href="${createUrl("/photo?id=77")}">Sunset</a> <a href="${createUrl("/posts/8/hide")}">Not this</a>
<a href="${createUrl("/audience?id=8&level=all")}">Everyone</a>
<button aria-haspopup=dialog onclick="named('NotificationsDropdownQuery', 9103)">Notifications</button></nav>
<input type=search aria-label="Search people" oninput="frame({ op: 9104, text: value })" onkeydown="event.key == 'Enter' && opaque(9105)">
<div role=tablist><button role=tab onclick="opaque(9106)">About</button><button role=tab onclick="frame({ op: 9107 })">Photos</button></div>
<p id=out></p>
<button onclick="opaque(9108)">See more</button> <button onclick="frame({ op: 9109 })">View more comments</button>
<button onclick="get('/ajax/pagelet?n=9110')">12 comments</button> <button aria-expanded=false onclick="opaque(9111)">Edit history</button>
<button onclick="opaque(9112); frame({ type: 'mark_seen', id: 8 })">Next page</button>
<select aria-label="Sort by" onchange="opaque(9113)"><option>Top<option>Date</select>
<div role=dialog aria-label=Tip><button onclick="show('Closed')">Close</button></div>
<button onclick="named('ReactorsListQuery', 9114)">Malee and 3 others</button>
<button onclick="frame({ op: 6601 })">Wave</button> <button onclick="opaque(6602)">Poke</button>
<button onclick="named('StoryPinMutation', 6603)">Show first</button> <button onclick="get('/ajax/x?n=6604')">Snooze</button>
<button onclick="document.body.append(Object.assign(document.createElement('script'), { src: '${createUrl("/x?n=6605")}' }))">Nudge</button>
<div style="height:3000px"></div>`;

const createClick = (name, operation) => ({ step: { action: "click", name }, operation });

/** Reading steps, with the text that each one's request or frame contains. */
export const SOCIAL_READS = [
  createClick("Groups", "9101"),
  createClick("Videos", "9102"),
  createClick("Events", "9115"),
  createClick("Notifications", "9103"),
  { step: { action: "type", name: "Search people", text: "Malee Chaiyo" }, operation: "Malee Chaiyo" },
  { step: { action: "press", key: "Enter" }, operation: "9105" },
  createClick("About", "9106"),
  createClick("Photos", "9107"),
  createClick("See more", "9108"),
  createClick("View more comments", "9109"),
  createClick("12 comments", "9110"),
  createClick("Edit history", "9111"),
  createClick("Next page", "9112"),
  { step: { action: "select", name: "Sort by", text: "Date" }, operation: "9113" },
  createClick("Close", ""),
  { step: { action: "scroll", direction: "bottom" }, operation: "9120" },
  createClick("Somchai", "/profile"),
  createClick("Sunset", "/photo"),
];

/** Writes whose labels name none. */
export const SOCIAL_WRITES = [
  createClick("Wave", "6601"),
  createClick("Poke", "6602"),
  createClick("Show first", "6603"),
  createClick("Snooze", "6604"),
  createClick("Nudge", "6605"),
  createClick("Not this", "/hide"),
  createClick("Everyone", "/audience"),
];

/** A site that reads by POST, puts a token on everything, polls, and sends heartbeats over an open socket. */
export function startSocialSite() {
  const site = startSite({ "*": BODY + SCRIPT });
  const toText = ({ path, search = "", body }) => `${path}${search} ${body}`.replace(/clock=\d+/, "");
  return { ...site, countArrivals: (text) => site.requests.filter((request) => toText(request).includes(text)).length };
}
