// Everything goes in as textContent, so no reply can become markup.
const PAGE = 10;
const { cases, passages, totals } = JSON.parse(document.getElementById("selection").textContent);
const filters = document.getElementById("filters");
const selects = [...filters.querySelectorAll("select")];
const more = document.getElementById("more");
let shown = PAGE;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function drawPassage(parent, number, className = "") {
  const box = add(parent, "pre", "", className);
  for (const [text, kind] of passages[number]) {
    if (kind === "folded") add(box, "button", `Show ${text.length.toLocaleString("en")} more characters`, "unfold");
    add(box, kind === "marked" ? "mark" : "span", text).hidden = kind === "folded";
  }
}

function drawSide(parent, side) {
  add(parent, "h4", side.item);
  const answer = add(parent, "p", "Answer: ", "answer");
  add(answer, "b", side.answer);
  add(answer, "span", ` ${side.facts.join(". ")}`, "quiet");
  if (side.system !== null) {
    add(parent, "p", "System prompt", "quiet");
    drawPassage(parent, side.system);
  }
  for (const [title, prompt, reply] of side.exchanges) {
    add(parent, "p", title, "quiet");
    if (prompt !== null) drawPassage(parent, prompt);
    drawPassage(parent, reply, "reply");
  }
}

function textOf(example) {
  const numbers = example.sides.flatMap((side) => [side.system, ...side.exchanges.flatMap((exchange) => exchange.slice(1))]);
  const texts = numbers.map((number) => (passages[number] ?? []).map(([text]) => text).join(""));
  return [...example.sides.flatMap((side) => [side.item, side.answer]), ...texts].join("\n").toLowerCase();
}

function fits(kind) {
  return selects.every(({ name, value }) => !value || [kind[name]].flat().includes(value));
}

function draw() {
  const search = filters.elements.search.value.trim().toLowerCase();
  const here = cases.filter(fits);
  const matching = search ? here.filter((example) => textOf(example).includes(search)) : here;
  const list = document.getElementById("cases");
  list.replaceChildren();
  for (const example of matching.slice(0, shown)) {
    const box = add(list, "article", "", "case");
    const flipped = example.outcome.includes("flipped") ? ": flipped" : "";
    add(box, "p", `${example.model} / ${example.benchmark} / ${example.strategy}${flipped}`, "quiet");
    const sides = add(box, "div", "", "sides");
    for (const side of example.sides) drawSide(add(sides, "div"), side);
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
