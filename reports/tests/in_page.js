// Run inside a report by scripts/check/report. Each probe yields a sentence for each fault.

function* sorting() {
  const figures = (heading) =>
    [...heading.closest("table").tBodies[0].rows]
      .map((row) => row.cells[heading.cellIndex].dataset.v)
      .filter((value) => value !== undefined)
      .map(Number);
  const headings = [...document.querySelectorAll("th")];
  const heading = headings.find((one) => one.checkVisibility() && new Set(figures(one)).size > 1);
  if (!heading) return yield "sort: the page has no column of figures";
  const falling = figures(heading).sort((a, b) => b - a);
  for (const expected of [falling, falling.toReversed()]) {
    heading.querySelector("button").click();
    if (`${figures(heading)}` !== `${expected}`) yield `sort: "${heading.textContent}" is out of order`;
  }
}

function* totals() {
  const names = [...document.querySelectorAll("tbody td:first-child")];
  if (names.some((cell) => ["total", "unattributed"].includes(cell.textContent))) {
    yield "total: sorting would move it in among the rows";
  }
}

function* links() {
  const ids = [...document.querySelectorAll("[id]")].map((element) => element.id);
  if (new Set(ids).size < ids.length) yield "link: two parts have one anchor";
  for (const link of document.querySelectorAll("a")) {
    if (!document.getElementById(link.hash.slice(1).split("&")[0])) yield `link: ${link.hash} leads nowhere`;
  }
}

function* hints() {
  for (const box of document.querySelectorAll(".scroll")) {
    const goesOn = box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1;
    const hasHint = box.previousElementSibling?.className === "hint";
    if (box.checkVisibility() && goesOn !== hasHint) yield "hint: a table does not say whether it goes on";
  }
}

function* sides() {
  for (const row of document.querySelectorAll(".side-by-side .charts:not([hidden])")) {
    if (!row.querySelector("figure:not([hidden])")) yield "sides: a kind has a heading and no diagram";
  }
}

function* choices() {
  for (const menu of document.querySelectorAll(".choice > .menu select")) {
    if (!menu.checkVisibility()) continue;
    menu.selectedIndex = menu.length - 1;
    menu.dispatchEvent(new Event("change", { bubbles: true }));
    const shown = menu.closest(".choice").querySelectorAll(":scope > .panel:not([hidden]) > h4");
    if (shown.length !== 1 || shown[0].textContent !== menu.value) yield `menu: "${menu.value}" is not shown`;
  }
}

function* labels() {
  const slack = 1;
  const inside = (a, b) =>
    a.left >= b.left - slack && a.right <= b.right + slack && a.top >= b.top - slack && a.bottom <= b.bottom + slack;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2 * slack;
  const charts = document.querySelectorAll("svg");
  if (!charts.length) yield "the page has no chart";
  for (const chart of charts) {
    const frame = chart.getBoundingClientRect();
    const texts = [...chart.querySelectorAll("text")];
    const boxes = texts.map((text) => text.getBoundingClientRect());
    for (const [at, box] of boxes.entries()) {
      const isShortened = texts[at].firstChild?.textContent.includes("…");
      if (isShortened && !texts[at].querySelector("title")) yield `no tooltip: "${texts[at].textContent}"`;
      if (!inside(box, frame)) yield `clipped label: "${texts[at].textContent}"`;
      if (boxes.slice(0, at).some((other) => overlap(box, other))) yield `covered label: "${texts[at].textContent}"`;
    }
  }
}

function* theme() {
  const isDark = (colour) => Number(colour.match(/\d+/)[0]) < 128;
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  if (isDark(getComputedStyle(document.body).backgroundColor) !== dark) yield "theme: the page ignores it";
  const label = document.querySelector("svg text");
  if (label && isDark(getComputedStyle(label).fill) === dark) yield "theme: labels ignore it";
}

// Lets events and observers run.
const settled = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)));

async function inspect() {
  await settled();
  const faults = [...hints(), ...totals(), ...links(), ...sides(), ...sorting(), ...choices(), ...theme()];
  for (const folded of document.querySelectorAll("details")) folded.open = true;
  for (const hidden of document.querySelectorAll("[hidden]")) hidden.hidden = false;
  faults.push(...labels());
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push(`wider than the screen: ${page.scrollWidth} pixels`);
  return [...new Set(faults)];
}

async function whatIsShown() {
  await settled();
  const all = (selector) => [...document.querySelectorAll(selector)];
  return [
    all("select").map((menu) => menu.value),
    all(".panel:not([hidden]) > h4, figure:not([hidden]) > figcaption").map((title) => title.textContent),
    all("details[open]").map((fold) => fold.id),
  ];
}

// Uses the page as a reader would, and leaves it in a state that is not its first.
async function explore() {
  const faults = [];
  const state = async () => JSON.stringify(await whatIsShown());
  const isInSight = (element) => element.checkVisibility() && element.getBoundingClientRect().top < innerHeight;

  const before = await state();
  const menu = [...document.querySelectorAll("select")].find((one) => one.length > 1 && one.checkVisibility());
  if (menu) {
    menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
    menu.dispatchEvent(new Event("change", { bubbles: true }));
    await new Promise((done) => (addEventListener("popstate", done, { once: true }), history.back()));
    if ((await state()) !== before) faults.push("back: it does not undo a menu's choice");
  }

  const module = [...document.querySelectorAll("a[data-menu]")].at(-1);
  if (module) {
    module.click();
    const panel = document.querySelector("#overview .panel:not([hidden])");
    const isOpened = panel.firstElementChild.textContent === module.textContent && isInSight(panel);
    if (!isOpened) faults.push("link: a module's name does not open it");
  }

  const type = [...document.querySelectorAll("a[id^='type-']")].at(-1);
  if (type) {
    location.hash = type.id;
    await settled();
    if (!isInSight(type)) faults.push("link: a type's anchor does not show it");
  }

  for (const summary of [...document.querySelectorAll("summary")].filter((one) => one.checkVisibility())) {
    summary.click();
  }
  await settled();
  faults.push(...choices());
  [...document.querySelectorAll("nav a")].at(-1)?.click();
  return faults;
}

// Those in folds too, but not those that a menu hides.
function figuresToPrint() {
  const cells = [...document.querySelectorAll("td[data-v], .part b")];
  return cells.filter((cell) => !cell.closest("[hidden]")).map((cell) => cell.textContent);
}
