// Menus. Each has a name, which it shares with those that move with it, its `select`, the element
// that it governs, and `show`, which takes the title of an option, or nothing for the first view.

function menuOfPanels(choice) {
  const name = choice.dataset.label;
  const panels = [...choice.children];
  const titles = panels.map((panel) => panel.firstElementChild.textContent);
  const select = Object.assign(document.createElement("select"), { autocomplete: "off" });
  select.append(...titles.map((title) => new Option(title, title)));
  const label = Object.assign(document.createElement("label"), { className: "menu" });
  label.append(name, select);
  // The page's title already names a lone module or snapshot.
  const isInTitle = panels.length === 1 && ["Module", "Snapshot"].includes(name);
  if (!isInTitle) choice.prepend(label);
  for (const panel of panels) panel.firstElementChild.hidden = true;

  const show = (title) => {
    select.selectedIndex = Math.max(0, titles.indexOf(title));
    panels.forEach((panel, at) => (panel.hidden = at !== select.selectedIndex));
  };
  return { name, select, element: choice, show };
}

function menusOfSides(element) {
  const selects = [...element.querySelectorAll(":scope > .menu select")];
  return selects.map((select, side) => {
    const show = (title) => {
      const chosen = [...select.options].findIndex((option) => option.value === title);
      select.selectedIndex = chosen >= 0 ? chosen : Math.min(side, select.length - 1);
      for (const row of element.querySelectorAll(".charts")) showSides(row, selects);
    };
    return { name: select.name, select, element, show };
  });
}

// A row has one diagram for each group of subjects that lay the kind out alike.
function showSides(row, selects) {
  for (const gap of row.querySelectorAll(".gap")) gap.remove();
  const undrawn = new Set(selects);
  for (const figure of row.children) {
    const subjects = figure.dataset.subjects.split(" ").map(Number);
    const sides = selects.filter((select) => subjects.includes(select.selectedIndex));
    figure.hidden = sides.length === 0;
    figure.style.order = selects.indexOf(sides[0]);
    figure.firstElementChild.textContent = [...new Set(sides.map((select) => select.value))].join(" and ");
    for (const select of sides) undrawn.delete(select);
  }
  row.hidden = row.previousElementSibling.hidden = undrawn.size === selects.length;
  for (const select of undrawn) {
    const gap = Object.assign(document.createElement("p"), { className: "gap note" });
    gap.textContent = `${select.value} has no such kind in this input.`;
    gap.style.order = selects.indexOf(select);
    row.append(gap);
  }
}

const menus = [
  ...[...document.querySelectorAll(".choice")].map(menuOfPanels),
  ...[...document.querySelectorAll(".side-by-side")].flatMap(menusOfSides),
];
