const PAGE = 10;
const { cases, pieces, totals } = JSON.parse(document.getElementById("selection").textContent);
const filters = document.getElementById("filters");
const selects = [...filters.querySelectorAll("select")];
const more = document.getElementById("more");
let shown = PAGE;

function textOf(example) {
  const passages = example.sides.flatMap((side) => [side.system, ...side.exchanges.flatMap((exchange) => exchange.slice(1))]);
  const texts = passages.map((numbers) => (numbers ?? []).map((number) => pieces[number][0]).join(""));
  return [...example.sides.flatMap((side) => [side.item, side.answer]), ...texts].join("\n").toLowerCase();
}

function fits(kind) {
  return selects.every(({ name, value }) => !value || [kind[name]].flat().includes(value));
}

function draw() {
  const search = filters.elements.search.value.trim().toLowerCase();
  const here = cases.filter(fits);
  const matching = search ? here.filter((example) => textOf(example).includes(search)) : here;
  const list = document.getElementById("browsed");
  list.replaceChildren();
  for (const example of matching.slice(0, shown)) {
    const box = add(list, "article", "", "case");
    const flipped = example.outcome.includes("flipped") ? ": flipped" : "";
    add(box, "p", `${example.model} / ${example.benchmark} / ${example.strategy}${flipped}`, "quiet");
    const sides = add(box, "div", "", "sides");
    for (const side of example.sides) drawSide(add(sides, "div"), side, pieces);
  }
  const inRun = totals.filter(fits).reduce((sum, kind) => sum + kind.count, 0);
  const count = `${here.length} of ${inRun.toLocaleString("en")} such cases are in this file.`;
  document.getElementById("count").textContent = search ? `${count} The search finds ${matching.length}.` : count;
  more.hidden = matching.length <= shown;
}

// The filters are kept in the history, since browsers don't reliably fill a form in again after Back.
function applyFilters() {
  history.replaceState(Object.fromEntries(new FormData(filters)), "");
  shown = PAGE;
  draw();
}

for (const select of selects) {
  for (const value of new Set(totals.flatMap((kind) => kind[select.name]).sort())) {
    select.add(new Option(value, value));
  }
}
for (const [name, value] of Object.entries(history.state ?? {})) filters.elements[name].value = value;
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("clear").addEventListener("click", () => {
  filters.reset();
  applyFilters();
});
more.addEventListener("click", () => {
  shown += PAGE;
  draw();
});
draw();
