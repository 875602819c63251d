import { createHtmlResponse, respondAfter, startSite } from "../../support/site.ts";

/** The pages of the `browser_*` tool tests. */
export const startPlaywrightSite = () =>
  startSite({
    "/": `<h1>Tour</h1><p id=out>nothing</p><script>console.warn("careful")</script>
    <button onclick="fetch('/late').then((r) => r.text()).then((t) => { out.textContent = t })">Fetch</button>
    <button onclick="out.textContent = prompt('Name?')">Ask</button>
    <span onmouseover="out.textContent = 'hovered'">Hover here</span>
    <form action=/sent method=post><input name=note aria-label=Note><input type=checkbox name=ok aria-label=Agree>
    <select name=size aria-label=Size><option>S<option>L</select></form>
    <input type=file aria-label=File onchange="out.textContent = files[0].name">
    <div draggable=true>Handle</div>
    <div ondragover="event.preventDefault()" ondrop="out.textContent = 'dropped ' + event.dataTransfer.getData('text')">Bin</div>
    <a href=/other target=_blank>Elsewhere</a>`,
    "/late": respondAfter(300, "arrived late"),
    "/sent": ({ body }) => `<h1>Sent ${body}</h1>`,
    "/other": "<h1>Other</h1>",
    "/frozen": "<script>onload = () => setTimeout(() => { for (;;); })</script>",
    "/draft": "<input id=draft aria-label=Title value=half>",
    "/secrets": `<input type=password aria-label=One value=Tr0ub4dor-x><input type=password aria-label=Two placeholder=pin value=1234>
    <p>Room 1234</p><form action=/sent method=post><input type=password name=p aria-label=Three></form>`,
    "/visits": ({ request }) =>
      createHtmlResponse(`<h1>Cookie: ${request.headers.get("cookie")}</h1>`, {
        headers: { "set-cookie": "seen=yes; Max-Age=999" },
      }),
    "/feed": () =>
      createHtmlResponse(
        `<article><button onclick="fetch('/like', { method: 'POST' })">Like</button></article>
      <button onclick="fetch('/api/post/7', { method: 'DELETE' })">Zap</button>
      <textarea aria-label="Write a comment"></textarea><input type=password aria-label=Password>
      <button onclick="confirm('Really?') && fetch('/wipe')">Hmm</button>
      <select aria-label="Sort by" onchange="fetch('/sorted', { method: 'POST' })"><option>Old<option>New</select>
      <form action=/other><input type=search name=q aria-label=Search></form>
      <script>fetch("/other", { headers: { authorization: "Basic c2VjcmV0" } })</script>`,
        { headers: { "set-cookie": "session=a1b2c3d4e5f6g7h8" } },
      ),
    "*": "ok",
  });
