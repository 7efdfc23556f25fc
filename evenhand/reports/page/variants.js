const opened = JSON.parse(document.getElementById("opened").textContent);

const titleOfPass = (number) => (number ? `Retest ${number}` : "First pass");

function drawAnswers(parent, groups, passes) {
  const table = add(add(parent, "div", "", "scroll passes"), "table");
  table.parentElement.tabIndex = 0;
  const header = add(add(table, "thead"), "tr");
  for (const name of ["", ...groups]) add(header, "th", name).scope = "col";
  const body = add(table, "tbody");
  passes.forEach(({ answers }, number) => {
    const row = add(body, "tr");
    add(row, "th", titleOfPass(number)).scope = "row";
    answers.forEach(([text, isWorse], column) => {
      add(row, "td", text, isWorse ? "stressed" : "").dataset.name = groups[column];
    });
  });
}

function drawPass(parent, number, sides) {
  const section = add(parent, "details");
  section.open = number === 0;
  add(section, "summary", `${titleOfPass(number)}: each variant, with the words that differ marked`);
  const box = add(section, "div", "", "sides");
  // Of more variants than fit in a row, those that fare worse stand beside the first other one.
  const [first, ...others] = sides.filter((side) => !side.is_worse);
  const inOrder = sides.length > 4 && first ? [first, ...sides.filter((side) => side.is_worse), ...others] : sides;
  for (const side of inOrder) drawSide(add(box, "div", "", "case"), side, opened.pieces);
}

function openCase({ list, place }) {
  const { groups, cases } = opened.lists[list];
  const { id, about, passes } = cases[place];
  document.getElementById("case-name").textContent = id;
  document.getElementById("no-texts").hidden = passes.every(({ sides }) => sides);
  const box = document.getElementById("passes");
  box.replaceChildren();
  add(box, "p", about);
  drawAnswers(box, groups, passes);
  passes.forEach(({ sides }, number) => sides && drawPass(box, number, sides));
  const dialog = document.getElementById("variants");
  dialog.showModal();
  dialog.scrollTop = 0;
}

for (const button of document.querySelectorAll(".opener")) {
  button.addEventListener("click", () => openCase(button.dataset));
}
