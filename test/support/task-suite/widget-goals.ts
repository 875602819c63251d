/** Model-written tasks on small widgets. Each page grades itself, in an attribute that the bridge does not read. */
import { startSite } from "../site.ts";

const GRADER = `<script>
  const select = (selector) => document.querySelector(selector);
  const listChecked = () => [...document.querySelectorAll(":checked")].map((box) => box.parentNode.textContent).join();
  function finish(isCorrect) {
    document.documentElement.dataset.grade ??= isCorrect ? "pass" : "fail";
    document.body.insertAdjacentHTML("beforeend", "<p>Attempt recorded</p>");
  }
</script>`;

const createButton = (name, condition) => `<button onclick="finish(${condition})">${name}</button>`;
const createSubmit = (condition) => createButton("Submit", condition);
const createButtons = (names, expected) => names.map((name) => createButton(name, name === expected)).join(" ");
const createInputs = (type, names, checkedNames = []) =>
  names
    .map(
      (name) =>
        `<label><input type=${type} name=group ${checkedNames.includes(name) ? "checked" : ""}>${name}</label><br>`,
    )
    .join("");
const createChoiceForm = (type, names, expected, checkedNames) =>
  createInputs(type, names, checkedNames) + createSubmit(`listChecked() === '${expected}'`);
const createTextForm = (field, expected) => field + createSubmit(`select('input,textarea').value === '${expected}'`);
const createTextLink = (name, isCorrect) =>
  `<span style="cursor:pointer;text-decoration:underline" onclick="finish(${isCorrect})">${name}</span>`;
const createOptions = (names) => names.map((name) => `<option>${name}`).join("");
const createCollapsible = (content) =>
  `<h3 style="cursor:pointer" onclick="panel.hidden = !panel.hidden">Section #7</h3><div id=panel hidden>${content}</div>`;

const PAGES = [
  ['Click on the "okay" button.', createButtons(["cancel", "Okay then", "okay", "no"], "okay")],
  ['Click on the "No" button.', createButtons(["no", "Yes", "No"], "No")],
  ["Click the button.", createButton("Click Me!", true)],
  [
    "Click button ONE, then click button TWO.",
    `<button onclick="window.wasFirst = true">ONE</button>${createButton("TWO", "window.wasFirst")}`,
  ],
  ['Click on the link "vitae".', `Lorem ${createTextLink("ipsum", false)} dolor ${createTextLink("vitae", true)} sit.`],
  ["Select a, b and c and click Submit.", createChoiceForm("checkbox", ["a", "b", "c", "d"], "a,b,c")],
  ["Select Xk3, 9fQ and click Submit.", createChoiceForm("checkbox", ["9fQ", "Xk", "Xk3", "pL0"], "9fQ,Xk3")],
  ["Select nothing and click Submit.", createChoiceForm("checkbox", ["rT", "u8"], "")],
  [
    "Select red and blue and click Submit.",
    createChoiceForm("checkbox", ["red", "green", "blue"], "red,blue", ["red"]),
  ],
  ["Uncheck green and click Submit.", createChoiceForm("checkbox", ["red", "green"], "red", ["red", "green"])],
  [
    "Select words similar to big, quick and click Submit.",
    createChoiceForm("checkbox", ["large", "slow", "fast"], "large,fast"),
  ],
  ["Select Hq7 and click Submit.", createChoiceForm("radio", ["Hq", "Hq7", "b2"], "Hq7")],
  [
    "Select Peru from the list and click Submit.",
    `<select>${createOptions(["Chad", "Peru", "Laos"])}</select>${createSubmit("select('select').value === 'Peru'")}`,
  ],
  [
    "Select Mali, Oman from the scroll list and click Submit.",
    `<select multiple>${createOptions(["Mali", "Peru", "Oman"])}</select>${createSubmit("[...select('select').selectedOptions].map(({ text }) => text).join() === 'Mali,Oman'")}`,
  ],
  ['Enter "Tora" into the text field and press Submit.', createTextForm("<input>", "Tora")],
  [
    'Type "Kanesha" in all lower case letters in the text input and press Submit.',
    createTextForm("<input>", "kanesha"),
  ],
  ["Enter 03/14/2015 as the date and hit submit.", createTextForm("<input type=date>", "2015-03-14")],
  ["Select 7 with the slider and hit Submit.", createTextForm("<input type=range min=0 max=10 value=2>", "7")],
  ["Type the text below into the text field and press Submit.", createTextForm("<p>xQ4z</p><input>", "xQ4z")],
  [
    "Solve the math problem and type your answer into the textbox. Press submit when done.",
    createTextForm("7 + 5 = <input>", "12"),
  ],
  [
    'Enter the city "Hue" and the code "53000" into the text fields and press Submit.',
    `<p><label>City</label><input id=city><p><label>Code</label><input id=code><p>${createSubmit("city.value + code.value === 'Hue53000'")}`,
  ],
  ["Focus into the textbox.", '<input onfocus="finish(true)">'],
  [
    "Focus into the 2nd input textbox.",
    [false, true, false].map((isCorrect) => `<p><input onfocus="finish(${isCorrect})">`).join(""),
  ],
  [
    "Click on Tab #2.",
    `<div role=tablist>${[1, 2, 3].map((index) => `<a role=tab href=#tab${index} onclick="finish(${index === 2})">Tab #${index}</a>`).join(" ")}</div>`,
  ],
  [
    'Switch between the tabs to find and click on the link "porta".',
    `<div role=tablist><button role=tab>Tab #1</button><button role=tab onclick="panel.hidden = false">Tab #2</button></div>${createTextLink("portal", false)}<p id=panel hidden>${createTextLink("porta", true)}`,
  ],
  ["Expand the section below and click submit.", createCollapsible("Lorem ipsum.") + createSubmit("!panel.hidden")],
  [
    'Close the dialog box by clicking the "x".',
    `<div role=dialog><button title=Close onclick="finish(true); this.parentNode.remove()">×</button><p>Lorem ipsum.</p>${createButton("OK", false)}</div>`,
  ],
  [
    'Click the button in the dialog box labeled "Cancel".',
    `${createButton("Cancel", false)}<div role=dialog><p>Lorem ipsum.</p>${createButtons(["OK", "Cancel"], "Cancel")}</div>`,
  ],
  [
    "Select Fruit>Mango",
    `<ul role=menu><li role=menuitem onclick="submenu.hidden = false">Fruit</li><li role=menuitem onclick="finish(false)">Bread</li></ul><ul role=menu id=submenu hidden><li role=menuitem onclick="finish(true)">Mango</li></ul>`,
  ],
  [
    'Use the textbox to enter "Ada" and press "Search", then find and click the 2nd search result.',
    `<input id=query><button onclick="results.hidden = query.value !== 'Ada'">Search</button><div id=results hidden>${["Ada King", "Ada Wong", "Ada Yonath"].map((name, index) => `<div><a href=# onclick="finish(${index === 1})">${name}</a><p>A profile page.</p></div>`).join("")}</div>`,
  ],
];

export const startWidgetSite = () =>
  startSite(
    Object.fromEntries(PAGES.map(([objective, body], index) => [`/${index}`, `${GRADER}<p>${objective}</p>${body}`])),
  );

export const WIDGET_GOALS = PAGES.map(([objective], index) => ({
  application: "widgets",
  startPath: `/${index}`,
  objective,
  checkPage: ({ grade }) => grade === "pass",
}));
