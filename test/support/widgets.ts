import { resolve } from "node:path";

/** The directory to serve with `WIDGET_PAGES`, which load the installed widget libraries from it. */
export const LIBRARIES = resolve(import.meta.dir, "../../node_modules");

const OUTPUT_ELEMENT = "<p id=out></p>";

const shoelace = `<link rel=stylesheet href=/@shoelace-style/shoelace/cdn/themes/light.css>
<script type=module src=/@shoelace-style/shoelace/cdn/shoelace.js></script><h1>Shoelace</h1>${OUTPUT_ELEMENT}
<sl-input label="Nickname" clearable></sl-input><sl-textarea label="Address"></sl-textarea>
<sl-checkbox>Gift wrap</sl-checkbox> <sl-switch>Dark mode</sl-switch>
<sl-radio-group label="Delivery" value=a><sl-radio value=a>Standard</sl-radio><sl-radio value=b>Express</sl-radio></sl-radio-group>
<sl-select label="Fruit"><sl-option value=a>Apple</sl-option><sl-option value=m>Mango</sl-option></sl-select>
<sl-range label="Volume" max=10></sl-range>
<sl-tab-group><sl-tab slot=nav panel=a>General</sl-tab><sl-tab slot=nav panel=b>Advanced</sl-tab>
<sl-tab-panel name=a>General panel</sl-tab-panel><sl-tab-panel name=b>Advanced panel</sl-tab-panel></sl-tab-group>
<sl-details summary="Shipping terms">Ships in two days</sl-details>
<sl-dropdown><sl-button slot=trigger caret>View</sl-button><sl-menu><sl-menu-item>Compact</sl-menu-item><sl-menu-item>Roomy</sl-menu-item></sl-menu></sl-dropdown>
<sl-tree><sl-tree-item>Trees<sl-tree-item>Birch</sl-tree-item></sl-tree-item><sl-tree-item>Ferns</sl-tree-item></sl-tree>
<sl-button onclick="document.querySelector('sl-dialog').show()">Open help</sl-button> <sl-button href=/about>About</sl-button>
<sl-icon-button name=caret library=system label="Settings"></sl-icon-button>
<sl-dialog label="Help">Help text</sl-dialog>
<script>addEventListener('sl-select', e => out.textContent = 'Picked ' + e.detail.item.textContent)</script>`;

const jqueryUi = `<link rel=stylesheet href=/jquery-ui/dist/themes/base/jquery-ui.css>
<script src=/jquery/dist/jquery.js></script><script src=/jquery-ui/dist/jquery-ui.js></script><h1>jQuery UI</h1>${OUTPUT_ELEMENT}
<label for=lang>Language</label><input id=lang> <label for=day>Day</label><input id=day> <label for=qty>Quantity</label><input id=qty value=1>
<label for=speed>Speed</label><select id=speed><option>Slow<option>Medium<option>Fast</select>
<label for=wifi>Wi-Fi</label><input type=checkbox id=wifi> <label for=pool>Pool</label><input type=checkbox id=pool>
<div id=tabs><ul><li><a href=#t1>Overview</a><li><a href=#t2>Specs</a></ul><div id=t1>Overview panel</div><div id=t2>Specs panel</div></div>
<div id=fold><h3>Returns</h3><div>Thirty days</div><h3>Warranty</h3><div>Two years</div></div>
<ul id=menu style="width:150px"><li><div>Books</div><li><div>Music</div><ul><li><div>Jazz</div></ul></ul>
<button id=opener>Show terms</button><div id=box title="Terms">Terms text</div>
<script>$('#lang').autocomplete({source: ['Java', 'JavaScript', 'Python']}); $('#day').datepicker({defaultDate: new Date(2026, 5, 1), dateFormat: 'yy-mm-dd'});
$('#qty').spinner(); $('#speed').selectmenu(); $('[type=checkbox]').checkboxradio(); $('#tabs').tabs(); $('#fold').accordion();
$('#menu').menu({select: (_, ui) => out.textContent = 'Picked ' + ui.item.children().first().text()});
$('#box').dialog({autoOpen: false, modal: true}); $('#opener').button().on('click', () => $('#box').dialog('open'))</script>`;

const agGrid = `<script src=/ag-grid-community/dist/ag-grid-community.min.js></script><h1>Grid</h1><div id=grid style="height:480px"></div>
<script>agGrid.createGrid(grid, {pagination: true, paginationPageSize: 100, rowSelection: {mode: 'multiRow'},
columnDefs: [{field: 'make', filter: true, floatingFilter: true}, {field: 'price'}],
rowData: Array.from({length: 500}, (_, n) => ({make: 'Car ' + (n + 1), price: 9000 - n}))})</script>`;

const cookieConsent = `<link rel=stylesheet href=/vanilla-cookieconsent/dist/cookieconsent.css><h1>News</h1><a href=/about>About</a>${OUTPUT_ELEMENT}
<script src=/vanilla-cookieconsent/dist/cookieconsent.umd.js></script>
<script>CookieConsent.run({hideFromBots: false, disablePageInteraction: true, categories: {necessary: {readOnly: true, enabled: true}, analytics: {}},
onConsent: ({cookie}) => out.textContent = 'Allowed: ' + cookie.categories.join(),
language: {default: 'en', translations: {en: {
consentModal: {title: 'We use cookies', description: 'To count visits.', acceptAllBtn: 'Accept all', acceptNecessaryBtn: 'Reject all', showPreferencesBtn: 'Manage preferences'},
preferencesModal: {title: 'Preferences', savePreferencesBtn: 'Save preferences', closeIconLabel: 'Close',
sections: [{title: 'Necessary', description: 'Always on', linkedCategory: 'necessary'}, {title: 'Analytics', description: 'Counts', linkedCategory: 'analytics'}]}}}}})</script>`;

const createOperation = (summary, extra = {}) => ({
  summary,
  tags: ["pets"],
  responses: { 200: { description: "Fine" } },
  ...extra,
});
const spec = {
  openapi: "3.0.0",
  info: { title: "Pet API", version: "1" },
  paths: {
    "/api/pets": {
      get: createOperation("List pets", { parameters: [{ name: "species", in: "query", schema: { type: "string" } }] }),
      delete: createOperation("Drop all pets"),
    },
  },
  components: { schemas: { Pet: { type: "object", properties: { whiskers: { type: "integer" } } } } },
};
const swaggerUi = `<link rel=stylesheet href=/swagger-ui-dist/swagger-ui.css><div id=ui></div><script src=/swagger-ui-dist/swagger-ui-bundle.js></script>
<script>SwaggerUIBundle({domNode: ui, url: '/spec.json', validatorUrl: null, filter: true})</script>`;

export const WIDGET_PAGES = {
  "/shoelace": shoelace,
  "/jquery-ui": jqueryUi,
  "/ag-grid": agGrid,
  "/consent": cookieConsent,
  "/swagger": swaggerUi,
};

export const WIDGET_ROUTES = {
  ...WIDGET_PAGES,
  "/about": "<h1>About us</h1>",
  "/spec.json": () => Response.json(spec),
  "/api/pets": ({ url }) => Response.json([{ name: `Tom the ${url.searchParams.get("species")}` }]),
};
