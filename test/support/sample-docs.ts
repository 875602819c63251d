import { createHtmlResponse, createPageHtml, startSite } from "./site.ts";

const MODULES = {
  colorsys: "colorsys.rgb_to_hsv(r, g, b) converts a color from RGB to HSV coordinates.",
  csv: "Reads and writes tables as comma-separated text.",
  json: "Turns values into JSON text, and JSON text into values.",
  random: "Draws pseudo-random numbers.",
};

const STATUS_CODES = { 200: "OK", 201: "Created", 301: "Moved Permanently", 404: "Not Found" };

const SEARCH_FORM =
  "<form action=/search role=search><input name=q aria-label='Quick search'><button>Go</button></form>";
const createModuleList = (names) =>
  `<ul>${names.map((name) => `<li><a href=/library/${name}.html>${name}</a> ${MODULES[name]}`).join("")}</ul>`;
const createPageRoute = (title, body) => () =>
  createHtmlResponse(createPageHtml(`${SEARCH_FORM}<main><h1>${title}</h1>${body}</main>`, title));

/** A small site with the structure of Python's documentation. */
export function startSampleDocs() {
  const names = Object.keys(MODULES);
  return startSite({
    "/": createPageRoute("Module reference", "<p>Search for a module.</p>"),
    "/search": ({ url }) =>
      createPageRoute("Results", createModuleList(names.filter((name) => url.searchParams.get("q").includes(name))))(),
    "/library/http.html": createPageRoute(
      "HTTP status codes",
      `<table><tr><th>Code<th>Name${Object.entries(STATUS_CODES)
        .map((cells) => `<tr><td>${cells.join("<td>")}`)
        .join("")}</table>`,
    ),
    ...Object.fromEntries(
      names.map((name) => [`/library/${name}.html`, createPageRoute(name, `<p>${MODULES[name]}</p>`)]),
    ),
  });
}
