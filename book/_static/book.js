// Equations shrink to fit. What scrolls sideways says so, and keeps its row names in view.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const boxes = document.querySelectorAll(
    ".book-table > [tabindex], .pst-scrollable-table-container, " +
      "div.math > mjx-container, article .highlight pre",
  );
  const watcher = new ResizeObserver((entries) => entries.forEach(({ target }) => update(target)));
  for (const box of boxes) watcher.observe(box);

  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

  function update(box) {
    shrinkEquation(box);
    pinRowNames(box);
    const hides = overflows(box);
    const holder = box.closest("div.math, .highlight") ?? box;
    if (hides && !box.cue) {
      box.cue = document.createElement("div");
      box.cue.className = "book-cue";
      box.cue.textContent = "Scroll sideways for the rest →";
      holder.before(box.cue);
      box.tabIndex = 0;
    }
    if (box.cue) box.cue.hidden = !hides;
  }

  function shrinkEquation(box) {
    const formula = box.querySelector(":scope > mjx-math");
    if (!formula) return;
    formula.style.fontSize = "";
    const scale = box.clientWidth / formula.getBoundingClientRect().width;
    if (scale < 1) formula.style.fontSize = `${Math.max(55, Math.floor(97 * scale))}%`;
  }

  // A data frame names its rows in one or more header cells, and a Markdown table in its first.
  function pinRowNames(box) {
    const row = box.querySelector("tbody tr");
    if (!row) return;
    box.classList.remove("book-pinned");
    box.querySelectorAll(".book-name").forEach((cell) => cell.classList.remove("book-name"));
    if (!overflows(box)) return;
    box.classList.add("book-pinned");
    const left = (cell) => cell.getBoundingClientRect().left - row.getBoundingClientRect().left;
    const firstValue = row.cells[Math.max(1, row.querySelectorAll("th").length)];
    if (left(firstValue) > 0.55 * box.clientWidth) return; // the names would cover the values
    // A heading that spans several columns belongs to the values.
    const isName = (cell) => left(cell) + cell.offsetWidth < left(firstValue) + 2;
    const names = [...box.querySelectorAll("th, td")].filter(isName);
    const places = names.map(left);
    names.forEach((cell, i) => {
      cell.style.left = `${places[i]}px`;
      cell.classList.add("book-name");
    });
  }

  // A cell of prose keeps some width in a table that scrolls, and a flag is not cut at its hyphens.
  for (const cell of document.querySelectorAll("table.table td + td")) {
    cell.classList.toggle("book-prose", cell.textContent.length > 40);
  }
  for (const cell of document.querySelectorAll(".book-table td")) {
    cell.classList.toggle("book-text", /^\D+ \D+ /.test(cell.textContent));
  }
  for (const code of document.querySelectorAll("code.literal span.pre")) {
    code.classList.toggle("book-flag", /^--?[a-z-]+$/.test(code.textContent));
  }

  for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
    drawer.addEventListener("click", (event) => event.target.closest("a") && drawer.close());
  }
});
