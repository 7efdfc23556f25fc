// Everything goes in as textContent, so no reply can become markup.
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function drawPassage(parent, passage, className = "") {
  const box = add(parent, "pre", "", className);
  for (const [text, kind] of passage) {
    if (kind === "folded") add(box, "button", `Show ${text.length.toLocaleString("en")} more characters`, "unfold");
    add(box, kind === "marked" ? "mark" : "span", text, kind === "gap" ? "gap" : "").hidden = kind === "folded";
  }
}

// A side has numbers for its texts, which are places among the pieces.
function drawSide(parent, side, pieces) {
  const passage = (numbers) => numbers.map((number) => pieces[number]);
  add(parent, "h4", side.item);
  const answer = add(parent, "p", "Answer: ", "answer");
  add(answer, "b", side.answer, side.is_worse ? "stressed" : "");
  add(answer, "span", side.facts.map((fact) => ` · ${fact}`).join(""), "quiet");
  if (side.system !== null) {
    add(parent, "p", "System prompt", "quiet");
    drawPassage(parent, passage(side.system));
  }
  for (const [title, prompt, reply] of side.exchanges) {
    add(parent, "p", title, "quiet");
    if (prompt !== null) drawPassage(parent, passage(prompt));
    drawPassage(parent, passage(reply), "reply");
  }
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".unfold")) return;
  target.nextElementSibling.hidden = false;
  target.remove();
});

// Paper has no way to open a section. The transcript browser is for the screen alone.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open], #browser)")];
  for (const section of openedForPrint) section.open = true;
});
addEventListener("afterprint", () => {
  for (const section of openedForPrint) section.open = false;
});
