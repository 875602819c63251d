/**
 * Model-written tasks on jQuery UI widgets and on markup without roles, in the style of MiniWoB++: listeners are added by
 * script, a countdown runs, and a cover appears once the page has graded the attempt. A goal marked `null` has no rule.
 */
import { startSite } from "../site.ts";
import { LIBRARIES } from "../widgets.ts";

const HEAD = `<link rel=stylesheet href=/jquery-ui/dist/themes/base/jquery-ui.css>
<script src=/jquery/dist/jquery.js></script><script src=/jquery-ui/dist/jquery-ui.js></script>
<style>body { font: 11px sans-serif } #area { width: 240px } .word { color: blue; cursor: pointer } .ui-menu { width: 90px }
#cover { position: absolute; inset: 0; z-index: 9999; background: #ccc; cursor: pointer }</style>
<script>
  function finish(isCorrect) {
    document.documentElement.dataset.grade ??= isCorrect ? "pass" : "fail";
    cover.hidden = false;
  }
  const gradeOnSubmit = (isCorrect) => $("#send").on("click", () => finish(isCorrect()));
  const gradeClicks = (selector, expected) =>
    $(selector).on("click", (event) => (finish(event.currentTarget.matches(expected)), false));
  setInterval(() => countdown.textContent--, 1000);
</script>`;
const FOOTER = "<p>Time left: <span id=countdown>99</span></p><div id=cover hidden>START</div>";
const SUBMIT = "<button id=send>Submit</button>";

const createWords = (text) =>
  `Lorem ${text.replace(/\S+/g, (word) => `<span class=word ${word.startsWith("*") ? "id=goal" : ""}>${word.replace("*", "")}</span> sit`)}`;
const createTabs = (...panels) =>
  `<div id=tabs><ul>${panels.map((_, index) => `<li><a href=#panel${index}>Tab #${index + 1}</a>`).join("")}</ul>
  ${panels.map((panel, index) => `<div id=panel${index}><p>${createWords(panel)}</div>`).join("")}</div>`;
const createSections = (...panels) =>
  `<div id=sections>${panels.map((panel, index) => `<h3>Section #${index + 1}</h3><div>${createWords(panel)}</div>`).join("")}</div>`;
const ACCORDION = "$('#sections').accordion({ active: false, collapsible: true });";
const createOptions = (names) => names.map((name) => `<option>${name}`).join("");
const createBoxes = (type, names) =>
  names.map((name) => `<label><input type=${type} name=group value=${name}>${name}</label><br>`).join("") + SUBMIT;
const gradeValue = (expected) => `gradeOnSubmit(() => String($('#field').val()) === ${JSON.stringify(expected)});`;
const gradeBoxes = (expected) =>
  `gradeOnSubmit(() => $(':checked').toArray().map(({ value }) => value).join() === '${expected}');`;
const DIALOG = "<div id=box><p>Lorem ipsum.</div>";
const gradeDialog = (expected) =>
  `$('#box').dialog({ buttons: [{ text: 'Cancel', class: 'cancel' }, { text: 'OK' }].map((button) => ({ ...button, click() {} })) });
  gradeClicks('.ui-dialog button', '${expected}');`;
const MENU = `<ul id=menu><li><div>Ada</div><li><div>Bea</div><ul><li><div>Cleo</div><ul><li><div>Dora</div><li><div>Eve</div></ul><li><div>Fay</div></ul></ul>`;
const gradeMenu = (expected) =>
  `$('#menu').menu({ select: (_, { item }) => item.has('ul').length || finish(item.text() === '${expected}') });`;
const createFolder = (name, content) =>
  `<li><div class=toggle></div><span class=folder>${name}</span><ul style="display:none">${content}</ul>`;
const createFile = (name) => `<li><span class=file>${name}</span>`;
const TREE = `<ul>${createFile("Alan") + createFolder("Bert", createFile("Rexa")) + createFolder("Cora", createFolder("Dirk", createFile("Rex")))}</ul>`;
const TREE_SCRIPT = `$('.folder').on('click', function () { $(this).next().toggle(); });
  $('.file').on('click', function () { finish(this.textContent === 'Rex'); });`;
const MIXED_FIELDS = `<div><textarea></textarea></div><div><label><input type=checkbox>k2</label></div><div><input type=text></div>
  <div><label><input type=radio>Zq</label></div><div><button>u7</button></div><div><input type=text></div>`;
const gradeKind = (selector) => `gradeClicks('#area input, #area textarea, #area button', '${selector}');`;
const SEARCH = `<div><input id=search-text><button id=search>Search</button></div><div id=page-content></div><ul class=pagination></ul>`;
const gradeSearch = (
  position,
) => `const names = 'Ann Bo Cy Di Ed Flo Gus Hal Ivy'.split(' ').with(${position - 1}, 'Tora');
  function showPage(page) {
    $('#page-content').html(names.slice(page * 3 - 3, page * 3).map((name) =>
      '<div><a href=# class=search-title>' + name + '</a><div>A profile</div><div>Lorem ipsum.</div></div>').join(''));
    $('.search-title').on('click', function () { finish(this.textContent === 'Tora'); });
    $('.pagination').html([1, 2, 3, '>'].map((label) =>
      '<li class="page-item ' + (label === page ? 'active' : label === '>' ? 'next' : '') + '"><a class=page-link href=#>' + label + '</a>').join(''));
    $('.page-link').on('click', function () { showPage(Math.min(3, Number(this.textContent) || page + 1)); return false; });
  }
  $('#search').on('click', () => $('#search-text').val() === 'Tora' && showPage(1));`;
const DATE_PICKER = `<p>Date: <input id=field readonly></p>${SUBMIT}`;
const createPicker = (format) =>
  `$('#field').datepicker({ defaultDate: new Date(2016, 11, 31), dateFormat: '${format}' });`;
const SLIDER = `<div id=slider></div><div id=shown>-12</div>${SUBMIT}`;
const gradeSlider = (expected) =>
  `$('#slider').slider({ min: -50, max: 50, value: -12, slide: (_, { value }) => $('#shown').text(value) });
  gradeOnSubmit(() => $('#slider').slider('value') === ${expected});`;
const TABLE = `<table><tr><td>Country<td>Peru<tr><td>First name<td>Ada Mae<tr><td>Color<td>teal</table><input id=field>${SUBMIT}`;

const PAGES = [
  [
    'Click on the "ok" button.',
    "<div>Lorem</div><button>Ok</button><input><button id=goal>ok</button>",
    "gradeClicks('button', '#goal')",
  ],
  ['Click on the link "in.".', createWords("in *in. In"), "gradeClicks('.word', '#goal')"],
  [
    "Select a, on, 7Up, View and click Submit.",
    createBoxes("checkbox", ["7Up", "a", "A", "View", "on"]),
    gradeBoxes("7Up,a,View,on"),
  ],
  ["Select mL and click Submit.", createBoxes("radio", ["ml", "mL", "D8"]), gradeBoxes("mL")],
  ["Click on Tab #3.", createTabs("a", "b", "c"), "$('#tabs').tabs(); gradeClicks('#tabs a', '[href$=\"2\"]')"],
  [
    'Switch between the tabs to find and click on the link "porta".',
    createTabs("Porta", "porta.", "*porta"),
    "$('#tabs').tabs(); gradeClicks('.word', '#goal')",
  ],
  ['สลับแท็บเพื่อหาและคลิกลิงก์ "น่าน"', createTabs("ตาก", "*น่าน", "เลย"), "$('#tabs').tabs(); gradeClicks('.word', '#goal')"],
  [
    "Expand the section below and click submit.",
    `<div id=sections><h3>Section #14</h3><div>Lorem ipsum.</div><h3>${SUBMIT}</h3><div></div></div>`,
    `${ACCORDION} gradeOnSubmit(() => $('.ui-accordion-content:first').is(':visible'))`,
  ],
  [
    'Expand the sections below, to find and click on the link "nunc".',
    createSections("eget", "Nunc", "*nunc"),
    `${ACCORDION} gradeClicks('.word', '#goal')`,
  ],
  ['Nhấp vào "Huế"', createSections("Vinh", "*Huế"), `${ACCORDION} gradeClicks('.word', '#goal')`],
  ['Close the dialog box by clicking the "x".', DIALOG, gradeDialog(".ui-dialog-titlebar-close")],
  ['Click the button in the dialog box labeled "x".', DIALOG, gradeDialog(".ui-dialog-titlebar-close")],
  ['Click the button in the dialog box labeled "Cancel".', DIALOG, gradeDialog(".cancel")],
  ["Select Bea>Cleo>Eve", MENU, gradeMenu("Eve")],
  ["Select Ada", MENU, gradeMenu("Ada")],
  [
    'Click the "Menu" button, and then find and click on the item labeled "Fay".',
    `<button id=opener>Menu</button><div id=popup hidden>${MENU}</div>`,
    `$('#opener').on('click', () => popup.hidden = false); ${gradeMenu("Fay")}`,
  ],
  ['Navigate through the file tree. Find and click on the folder or file named "Rex".', TREE, TREE_SCRIPT],
  ['Click on a "text" widget.', MIXED_FIELDS, gradeKind("[type=text]")],
  ['Click on a "textarea" widget.', MIXED_FIELDS, gradeKind("textarea")],
  ['Click on a "radio" widget.', MIXED_FIELDS, gradeKind("[type=radio]")],
  [
    "Focus into the 2nd input textbox.",
    "<input><input id=goal><input>",
    "$('input').on('focus', function () { this.blur(); finish(this.id === 'goal'); })",
  ],
  [
    "Select Guinea from the list and click Submit.",
    `<select id=field>${createOptions(["Chad", "Guinea-Bissau", "Guinea"])}</select>${SUBMIT}`,
    gradeValue("Guinea"),
  ],
  [
    "Select Bosnia and Herzegovina, Zambia from the scroll list and click Submit.",
    `<select id=field multiple>${createOptions(["Bosnia and Herzegovina", "Chad", "Cuba", "Laos", "Mali", "Peru", "Zambia"])}</select>${SUBMIT}`,
    gradeValue("Bosnia and Herzegovina,Zambia"),
  ],
  [
    'Type "KASIE" in all lower case letters in the text input and press Submit.',
    `<input id=field>${SUBMIT}`,
    gradeValue("kasie"),
  ],
  ["Enter 01/02/2014 as the date and hit submit.", `<input id=field type=date>${SUBMIT}`, gradeValue("2014-01-02")],
  [
    "กรอก 01/02/2557 ในช่องวันที่ แล้วกด Submit",
    `<label>วันที่ <input id=field type=date></label>${SUBMIT}`,
    gradeValue("2014-02-01"),
  ],
  ["Enter 12:25 AM as the time and press submit.", `<input id=field type=time>${SUBMIT}`, gradeValue("00:25")],
  ["Select 10/04/2016 as the date and hit submit.", DATE_PICKER, createPicker("mm/dd/yy") + gradeValue("10/04/2016")],
  ["Set Date to 3 February 2017, then submit", DATE_PICKER, createPicker("yy-mm-dd") + gradeValue("2017-02-03")],
  ["Select -37 with the slider and hit Submit.", SLIDER, gradeSlider(-37)],
  [
    "Select -4 with the spinner and hit Submit.",
    `<label for=field>Select a value:</label><input id=field value=0>${SUBMIT}`,
    `$('#field').spinner().on('keydown', (event) => event.preventDefault()); ${gradeValue("-4")}`,
  ],
  [
    "Choose Belize in Tags and press Submit when done.",
    `<label for=field>Tags:</label><input id=field><br>${SUBMIT}`,
    `$('#field').autocomplete({ source: ['Belize', 'Belize City', 'Benin'] }); ${gradeValue("Belize")}`,
  ],
  [
    'Use the textbox to enter "Tora" and press "Search", then find and click the 2nd search result.',
    SEARCH,
    gradeSearch(2),
  ],
  [
    'Use the textbox to enter "Tora" and press "Search", then find and click the 8th search result.',
    SEARCH,
    gradeSearch(8),
  ],
  [
    "Scroll the textarea to the bottom and hit submit.",
    `<textarea id=field>${"Lorem ipsum. ".repeat(60)}</textarea>${SUBMIT}`,
    "gradeOnSubmit(() => field.scrollTop + field.clientHeight > field.scrollHeight - 3)",
  ],
  [
    "Copy the text in the textarea below, paste it into the textbox and press Submit.",
    `<textarea>Sed in. Nunc </textarea><input id=field>${SUBMIT}`,
    gradeValue("Sed in. Nunc "),
  ],
  ["Enter the value of First name into the text field and press Submit.", TABLE, gradeValue("Ada Mae")],
  [
    'For Bob, click on the "Details" button.',
    "<p>Ann <button>Details</button><p>Bob <button id=goal>Details</button>",
    "gradeClicks('button', '#goal')",
  ],
  [
    'Enter an item that starts with "Bel" and ends with "ize".',
    `<label for=field>Tags:</label><input id=field>${SUBMIT}`,
    null,
  ],
  [
    "Select red with the color picker and hit Submit.",
    `<label>Color: <input id=field value=AB2567></label>${SUBMIT}`,
    null,
  ],
  [
    "Set the sliders to the combination [0,14,0] and submit.",
    `<input type=range><input type=range><input type=range>${SUBMIT}`,
    null,
  ],
  [
    'Find the 4th word in the paragraph, type that into the textbox and press "Submit".',
    `<p>Sed in nunc eget.</p><input>${SUBMIT}`,
    null,
  ],
  ["Enter the value that corresponds with each label into the form and submit when done.", TABLE, null],
  [
    "Click the button that best describes the figure below.",
    "<svg></svg><button>Circle</button><button>Letter</button>",
    null,
  ],
];

export function startLibraryWidgetSite() {
  const createPage = ([objective, body, script]) =>
    `${HEAD}<div>${objective}</div><div id=area>${body}</div>${FOOTER}<script>${script ?? "gradeClicks('button', ':not(*)')"}</script>`;
  return startSite(Object.fromEntries(PAGES.map((page, index) => [`/${index}`, createPage(page)])), {
    directory: LIBRARIES,
  });
}

export const LIBRARY_WIDGET_GOALS = PAGES.map(([objective, , script], index) => ({
  application: "libraryWidgets",
  startPath: `/${index}`,
  objective,
  checkPage: script ? ({ grade }) => grade === "pass" : undefined,
}));
