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

function* menus() {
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

function inspect() {
  const faults = [...sorting(), ...menus(), ...theme()];
  for (const folded of document.querySelectorAll("details")) folded.open = true;
  for (const hidden of document.querySelectorAll("[hidden]")) hidden.hidden = false;
  faults.push(...labels());
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push(`wider than the screen: ${page.scrollWidth} pixels`);
  return [...new Set(faults)];
}
