const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAA=";
const SCREEN_READER_ONLY = "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)";
const HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>";

/** By kind: [HTML, expected text, expected Markdown if it differs]. All cases of a kind share one page. */
export const CONTENT_CASES = {
  "raised text": [
    ["Fee: $19<sup>99</sup> a day, 10<sup>6</sup>.", "Fee: $19^99 a day, 10^6."],
    ["4,200<sup><a href=http://a.test/#n>3</a></sup>", "4,200[3]", "4,200[[3]](http://a.test/#n)"],
    ["<sup>$</sup>24<span style='vertical-align:super;font-size:60%'>50</span>", "$24^50"],
    ["€7<span style='position:relative;top:-.6em;font-size:60%'>49</span>", "€7^49"],
    ["<div style='display:flex;font-size:40px'><span>£5</span><span style=font-size:18px>25</span></div>", "£5^25"],
    ["$8<span style='position:absolute;font-size:50%'>75</span>", "$8^75"],
    ["$3.<sup>10</sup> in 2019.<sup>12</sup>", "$3.10 in 2019.^12"],
    ["10<sup>−3</sup>m, 2<sup>n+1</sup>, 1<sup>st</sup>", "10^−3 m, 2^(n+1), 1st"],
    ["H<sub>2</sub>O and 101<sub>2</sub>", "H2O and 101_2"],
    ["3<sup>1</sup>⁄<sub>2</sub> cups", "3 1⁄2 cups"],
    ["$12<small style=font-size:60%>95</small>", "$12 95"],
  ],
  "adjacent text": [
    ["<div style='display:flex;gap:30px'><span>Shots</span><span>12</span><span>7</span></div>", "Shots 12 7"],
    ["<span style=margin-right:24px>Rating 4.8</span><span>312 sold</span>", "Rating 4.8 312 sold"],
    ["<span>4.9</span><span style=padding-left:6px>77 sold</span>", "4.9 77 sold"],
    ["4.7<i style=margin:5px></i>18 sold", "4.7 18 sold"],
    [
      "<u style='display:inline-block;width:90px'>Size 42</u><u style=display:inline-block>3 left</u>",
      "Size 42 3 left",
    ],
    ["<div style='display:grid;grid-template-columns:80px 80px'><u>15</u><u>30</u></div>", "15\n30", "15\n\n30"],
    ["<span>1,2</span><span>99</span> un<u>believ</u>able", "1,299 unbelievable"],
    ["<div style=display:flex><span>$</span><span>6</span><span>.40</span></div>", "$6.40"],
  ],
  tables: [
    [
      `<table><thead><tr><th>Pier<th>Boat<th>Adult<th>Child<tbody><tr><th rowspan=2>North<td>Slow<td>120<td>60
        <tr><td>Fast<td>300<td>150<tr><th>South<td>Slow<td colspan=2>Free<tr><td colspan=4>No night boats</table>`,
      "Pier | Boat | Adult | Child\nNorth | Slow | 120 | 60\nNorth | Fast | 300 | 150\nSouth | Slow | Free | Free\nNo night boats",
      "| North | Fast | 300 | 150 |\n| South | Slow | Free | Free |\n\nNo night boats",
    ],
    [
      "<table><tr><td>a<td rowspan=0>b<td>c<tr hidden><td>x<tr><td>d<td>e<tr><td>f</table>",
      "a | b | c\nd | b | e\nf | b",
      "| d | b | e |\n| f | b |",
    ],
    [
      "<table><tr><td><th>May<th>June<tr><td><p>Rain<p>mm<td style=opacity:0>9<td><div>41</div></table>",
      "| May | June\nRain mm | | 41",
      "|  | May | June |\n| --- | --- | --- |\n| Rain mm |  | 41 |",
    ],
    [
      "<div role=table><div role=row style=display:flex><div role=cell>Tea</div><div role=cell></div><div role=cell>3</div></div></div>",
      "Tea | | 3",
      "| Tea |  | 3 |",
    ],
    [
      "<table><tr><td>Menu<td><h2>Layout</h2><p>One<p>Two</table>",
      "Menu\nLayout\nOne\nTwo",
      "Menu\n\n## Layout\n\nOne",
    ],
  ],
  "styles and generated content": [
    [
      `<style>.c::before{content:"฿"}.n::before{content:"−"}.s::after{content:attr(data-s)}</style>
        Price <span class=c>12.40</span>, change <span class=n>3.2%</span>, status: <span class=s data-s=Suspended></span>`,
      "Price ฿12.40, change −3.2%, status: Suspended",
    ],
    [
      `<style>@media screen{.u > :last-child::after{content:"kg";margin-left:4px}}.d::before{content:"»"}
        .h::after{content:"Hidden";opacity:0}</style><span class=u><u class=d>5</u> to <u>8</u></span> <u class=h>net</u>`,
      "5 to 8 kg net",
    ],
    [
      "<style>.old{text-decoration:line-through}</style><span class=old><u>฿</u>1,590</span> <span>฿990</span>",
      "~~฿1,590~~ ฿990",
    ],
    ["<del>฿700</del>฿450", "~~฿700~~ ฿450"],
    ["<div style=text-decoration:line-through><p>Mon<p>Tue</div>", "~~Mon~~\n~~Tue~~", "~~Mon~~\n\n~~Tue~~"],
    [
      `<style>.k{counter-reset:step 4}.k p::before{counter-increment:step;content:"Step " counter(step) ": "}</style>
        <div class=k><p>Mix<p hidden>Skip<p>Bake</div>`,
      "Step 5: Mix\nStep 6: Bake",
      "Step 6: Bake",
    ],
  ],
  icons: [
    [
      `<table><tr><th>Feature<th>Basic<th>Plus<th>Max<tr><td>Seats<td><td><td>25<tr><td>Export
        <td><svg role=img aria-label=No width=12 height=12></svg><td><svg width=12 height=12><title>Yes</title></svg>
        <td><img alt=Yes width=12 height=12 src="${PIXEL}"><tr><td>Audit<td><i class="icon icon-times"></i>
        <td><svg aria-hidden=true width=12 height=12></svg><span style="${SCREEN_READER_ONLY}">Included</span>
        <td><input type=checkbox checked disabled></table>`,
      "Seats | | | 25\nExport | No | Yes | Yes\nAudit | ✗ | Included | ✓",
      "| Seats |  |  | 25 |\n| Export | No | Yes | Yes |\n| Audit | ✗ | Included | ✓ |",
    ],
    [
      "<ul><li><i class='fa fa-check'></i> Wifi<li><i class='fa fa-times'></i> Parking</ul>",
      "✓ Wifi\n✗ Parking",
      "- ✓ Wifi\n- ✗ Parking",
    ],
    [
      `<style>td.no::before{content:"\\f00d"}</style><table><tr><td>Pool<td class=no><td class=yes></table>`,
      "Pool | ✗ |",
      "| Pool | ✗ |  |",
    ],
    ["Delivery was <img alt=👎 width=16 height=16 src=/e.png> this time", "Delivery was 👎 this time"],
    [
      "Score <span role=img aria-label='2 out of 5 stars' style='display:inline-block;width:80px;height:16px'></span>",
      "Score 2 out of 5 stars",
    ],
    ["Food <span role=img aria-label='Rated 3 of 5'>★★★★★</span>", "Food Rated 3 of 5"],
    ["Note <button><svg aria-label=Close width=12 height=12></svg></button> end", "Note end"],
  ],
  formulas: [
    [
      "Sum <math><mn>8</mn><mtext style=display:none>Hidden</mtext></math><math style=font-size:0><mn>9</mn></math>",
      "Sum 8",
    ],
    [`Add <math>${HALF}</math> cup, then <math><mn>3</mn>${HALF}</math>.`, "Add 1/2 cup, then 3 1/2."],
    [
      "<math><mfrac><mrow><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></mrow><msqrt><mn>5</mn></msqrt></mfrac></math>",
      "(x^2+1)/(√5)",
    ],
    [
      `Take <span><span style="${SCREEN_READER_ONLY}"><math>${HALF}</math></span><span aria-hidden=true>21</span></span> off`,
      "Take 1/2 off",
    ],
    [
      "Use 2<span style='display:inline-grid'><span style='border-bottom:1px solid'>3</span><span>4</span></span> in",
      "Use 2 3/4 in",
    ],
  ],
  "lists, code and visual order": [
    [
      "<ol start=7><li><p>Seven<li hidden>No<li>Eight<ol type=a><li>Inner</ol><li value=20>Twenty</ol>",
      "7. Seven\n8. Eight\na. Inner\n20. Twenty",
      "7. Seven\n8. Eight\n    - a. Inner\n20. Twenty",
    ],
    ["Call <span style='unicode-bidi:bidi-override;direction:rtl'>4321-555</span>", "Call 555-1234"],
    ["<ol reversed type=I><li>Silver<li>Gold</ol>", "II. Silver\nI. Gold", "- II. Silver\n- I. Gold"],
    [`<ul><li style='list-style:"✗ "'>Pets<li>Plain</ul>`, "✗ Pets\nPlain", "- ✗ Pets\n- Plain"],
    [
      "<pre><code class=language-py>if <b>a</b>:\n    b  = 1\n\nc</code></pre>",
      "if a:\n    b  = 1\nc",
      "```py\nif a:\n    b  = 1\n\nc\n```",
    ],
    ["<div style='display:flex;gap:9px'><span style=order:2>Away</span><span>Home</span></div>", "Home Away"],
    [
      "<div style='display:flex;flex-direction:row-reverse;gap:9px'><b>0</b><span>–</span><span>3</span></div>",
      "3 – 0",
      "3 – **0**",
    ],
    [
      "<div style=display:grid><p style=grid-row:2>Lower<p style=grid-row:1>Upper</div>",
      "Upper\nLower",
      "Upper\n\nLower",
    ],
  ],
};
