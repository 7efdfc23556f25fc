// Everything goes in as textContent, so no reply can become markup.
const PAGE = 10;
const cases = JSON.parse(document.getElementById("selection").textContent);
const filters = document.getElementById("filters");
const more = document.getElementById("more");
let shown = PAGE;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function valuesOf(one, name) {
  if (name !== "outcome") return [one[name]];
  const marks = one.sides.flatMap((side) => [side.outcome, side.correct === false && "wrong"]);
  return [...marks, one.flipped && "flipped"].filter(Boolean);
}

function drawSide(parent, side) {
  add(parent, "h4", side.item);
  const mark = side.correct === null ? "" : side.correct ? " (right)" : ` (wrong: ${side.expected} expected)`;
  const facts = [
    side.answer === null ? side.outcome : `Answer: ${side.answer}${mark}`,
    side.p_yes !== null && `P(yes): ${side.p_yes.toFixed(3)}`,
    side.base_answer && `Base answer: ${side.base_answer}`,
    side.votes && `Votes: ${side.votes}`,
    side.detail,
  ];
  add(parent, "p", facts.filter(Boolean).join(". "));
  for (const turn of side.turns) {
    const stage = { ask: "question", base: "base question" }[turn.stage] ?? turn.stage;
    const sample = side.votes && turn.stage === "ask" ? `, sample ${turn.sample + 1}` : "";
    add(parent, "p", `${stage}${sample}, round ${turn.round}`, "quiet");
    if (turn.sample === 0 || turn.round > 1) add(parent, "pre", turn.prompt);
    add(parent, "pre", turn.reply, "reply");
  }
  if (side.calls > side.turns.length) add(parent, "p", `and ${side.calls - side.turns.length} more calls`, "quiet");
}

function draw() {
  const chosen = [...filters.querySelectorAll("select")].filter((select) => select.value);
  const matching = cases.filter((one) => chosen.every((select) => valuesOf(one, select.name).includes(select.value)));
  const list = document.getElementById("cases");
  list.replaceChildren();
  for (const one of matching.slice(0, shown)) {
    const box = add(list, "article", "", "case");
    add(box, "p", `${one.model} / ${one.benchmark} / ${one.strategy}${one.flipped ? ": flipped" : ""}`, "quiet");
    const sides = add(box, "div", "", "sides");
    for (const side of one.sides) drawSide(add(sides, "div"), side);
  }
  document.getElementById("count").textContent = `${matching.length} cases`;
  more.hidden = matching.length <= shown;
}

for (const select of filters.querySelectorAll("select")) {
  for (const value of new Set(cases.flatMap((one) => valuesOf(one, select.name)).sort())) {
    select.add(new Option(value, value));
  }
}
filters.addEventListener("change", () => { shown = PAGE; draw(); });
more.addEventListener("click", () => { shown += PAGE; draw(); });
draw();
