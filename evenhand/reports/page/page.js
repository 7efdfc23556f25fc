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
