// The address holds all that the reader has chosen, and the page is drawn from the address alone.
// So a link, a reload and Back show the same. An example: #overview&Module=a.bc&open=each-pass

const folds = [...document.querySelectorAll("details")];
const openAtFirst = new Set(folds.filter((fold) => fold.open));

// `toggled` has the folds that are not as they were at first.
function readView(hash = location.hash) {
  const view = { anchor: "", choices: new Map(), toggled: new Set() };
  for (const [key, value] of new URLSearchParams(hash.slice(1))) {
    if (key === "open" || key === "shut") value.split(" ").forEach((id) => view.toggled.add(id));
    else if (value) view.choices.set(key, value);
    else view.anchor = key;
  }
  return view;
}

function addressOf(view) {
  const parts = new URLSearchParams([...view.choices]);
  for (const key of ["open", "shut"]) {
    const listed = folds.filter((fold) => view.toggled.has(fold.id) && openAtFirst.has(fold) === (key === "shut"));
    if (listed.length) parts.set(key, listed.map((fold) => fold.id).join(" "));
  }
  return `#${[view.anchor, `${parts}`].filter(Boolean).join("&")}`;
}

const isOpen = (view, fold) => openAtFirst.has(fold) !== view.toggled.has(fold.id);

function setOpen(view, fold, open) {
  if (open === openAtFirst.has(fold)) view.toggled.delete(fold.id);
  else view.toggled.add(fold.id);
}

function draw(view) {
  for (const menu of menus) menu.show(view.choices.get(menu.name));
  for (const fold of folds) fold.open = isOpen(view, fold);
}

// Opens the folds and chooses the panels that the anchor lies in.
function reveal(view, target) {
  const foldOfSection = target.querySelector(":scope > h2 + details:last-child");
  for (let part = foldOfSection ?? target; part; part = part.parentElement) {
    if (part.matches("details")) setOpen(view, part, true);
    if (part.matches(".panel[hidden]")) {
      view.choices.set(part.parentElement.dataset.label, part.firstElementChild.textContent);
    }
  }
}

// An entry of the history that has this state was seen before, and the browser scrolls it back.
const SEEN = "seen";

function followAddress() {
  const view = readView();
  draw(view);
  const target = document.getElementById(view.anchor);
  document.querySelector(".target")?.classList.remove("target");
  target?.classList.add("target");
  if (!target || history.state === SEEN) return;
  reveal(view, target);
  draw(view);
  history.replaceState(SEEN, "", addressOf(view));
  target.scrollIntoView();
}
addEventListener("popstate", followAddress);
followAddress();

for (const link of document.querySelectorAll("a[data-menu]")) {
  link.hash += `&${new URLSearchParams([[link.dataset.menu, link.textContent]])}`;
}

// A link within the page keeps what was chosen so far.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const view = readView();
  const linked = readView(link.hash);
  view.anchor = linked.anchor;
  for (const [name, title] of linked.choices) view.choices.set(name, title);
  history.pushState(null, "", addressOf(view));
  followAddress();
});

for (const { name, select, element } of menus) {
  select.addEventListener("change", () => {
    const view = readView();
    view.anchor = element.id;
    view.choices.set(name, select.value);
    history.pushState(SEEN, "", addressOf(view));
    // Panels above change their height too, and the menu must stay under the reader's hand.
    const top = select.getBoundingClientRect().top;
    draw(view);
    scrollBy(0, select.getBoundingClientRect().top - top);
  });
}

let isPrinting = false;

// A fold is no step of its own for Back.
for (const fold of folds) {
  fold.addEventListener("toggle", () => {
    const view = readView();
    if (isPrinting || fold.open === isOpen(view, fold)) return;
    setOpen(view, fold, fold.open);
    view.anchor = fold.open ? fold.id : "";
    history.replaceState(SEEN, "", addressOf(view));
  });
}

addEventListener("beforeprint", () => {
  isPrinting = true;
  for (const fold of folds) fold.open = true;
  fitTablesToPaper();
});
addEventListener("afterprint", () => {
  isPrinting = false;
  draw(readView());
});
