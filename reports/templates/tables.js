// Tables: sorting, a hint where one goes on out of sight, and shrinking one to fit on paper.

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

function showHint(box) {
  const hints = [];
  if (box.scrollWidth > box.clientWidth + 1) hints.push("Scroll sideways for more columns →");
  if (box.scrollHeight > box.clientHeight + 1) {
    hints.push(`Scroll the table for all ${box.querySelector("tbody").rows.length} rows ↓`);
  }
  if (box.previousElementSibling?.className === "hint") box.previousElementSibling.remove();
  if (hints.length) {
    box.before(Object.assign(document.createElement("p"), { className: "hint", textContent: hints.join("\n") }));
  }
}

const watcher = new ResizeObserver((changes) => changes.forEach((change) => showHint(change.target)));
for (const box of document.querySelectorAll(".scroll")) watcher.observe(box);

// A table that is this wide on the screen fits A4 and Letter, in the smaller type of print.css.
const PAPER_PIXELS = 800;

function fitTablesToPaper() {
  const tables = [...document.querySelectorAll("table")];
  for (const table of tables) table.style.width = "min-content";
  const widths = tables.map((table) => table.offsetWidth);
  tables.forEach((table, at) => {
    table.style.width = "";
    table.style.setProperty("--zoom-on-paper", Math.min(1, PAPER_PIXELS / widths[at]));
  });
}
