"use strict";
// Without this script the page shows every panel under its heading, and tables keep their order.

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const figures = !heading.classList.contains("words");
  const order = heading.getAttribute("aria-sort");
  const rising = order ? order === "descending" : !figures;
  const compare = (a, b) =>
    figures ? a.dataset.v - b.dataset.v : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  const missing = (cell) => (figures ? !("v" in cell.dataset) : !cell.textContent.trim());
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
    return missing(a) - missing(b) || (rising ? compare(a, b) : compare(b, a)) || 0;
  });
  body.append(...rows);
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (heading) sortBy(heading);
});

// A link to a section that is folded as a whole opens it.
function openLinkedSection() {
  const fold = document.querySelector("section:target > h2 + details:last-child");
  if (fold) fold.open = true;
}
addEventListener("hashchange", openLinkedSection);
addEventListener("load", openLinkedSection);

const choices = [...document.querySelectorAll(".choice")].map((choice) => {
  const panels = [...choice.children];
  const titles = panels.map((panel) => panel.firstElementChild.textContent);
  const menu = document.createElement("select");
  menu.append(...titles.map((title) => new Option(title, title)));
  const label = Object.assign(document.createElement("label"), { className: "menu" });
  label.append(choice.dataset.label, menu);
  // The page's title already names a lone module.
  if (panels.length > 1 || choice.dataset.label !== "Module") choice.prepend(label);
  for (const panel of panels) panel.firstElementChild.hidden = true;

  const show = (title) => {
    if (!titles.includes(title)) return;
    menu.value = title;
    panels.forEach((panel, at) => (panel.hidden = at !== menu.selectedIndex));
  };
  show(titles[0]);
  menu.addEventListener("change", () => {
    // Panels above change their height too, and the menu must stay under the reader's hand.
    const top = menu.getBoundingClientRect().top;
    for (const other of choices) if (other.label === choice.dataset.label) other.show(menu.value);
    scrollBy(0, menu.getBoundingClientRect().top - top);
  });
  return { label: choice.dataset.label, show };
});

for (const view of document.querySelectorAll(".side-by-side")) {
  const menus = [...view.querySelectorAll(":scope > .menu select")];
  const show = () => {
    for (const figure of view.querySelectorAll("figure")) {
      const subjects = figure.dataset.subjects.split(" ").map(Number);
      const sides = menus.filter((menu) => subjects.includes(menu.selectedIndex));
      figure.hidden = sides.length === 0;
      figure.style.order = menus.indexOf(sides[0]);
      figure.firstElementChild.textContent = [...new Set(sides.map((menu) => menu.value))].join(" and ");
    }
    for (const row of view.querySelectorAll(".charts")) {
      row.hidden = row.previousElementSibling.hidden = !row.querySelector("figure:not([hidden])");
    }
  };
  menus[1].selectedIndex = Math.min(1, menus[1].length - 1);
  view.addEventListener("change", show);
  show();
}
