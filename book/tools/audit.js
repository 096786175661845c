// Runs in a page and returns its faults as sentences.
async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  await Promise.all(document.getAnimations().map((motion) => motion.finished.catch(() => {})));
  const faults = [];
  const all = (selector) => [...document.querySelectorAll(selector)];
  const excerpt = (node) => node.textContent.trim().slice(0, 60);

  for (const node of all(".math")) {
    if (!node.querySelector("mjx-container")) faults.push(`maths not typeset: ${excerpt(node)}`);
  }
  // MathJax draws an unknown macro in red and carries on.
  for (const node of all("mjx-assistive-mml merror, mjx-assistive-mml [mathcolor=red]")) {
    faults.push(`broken maths: ${excerpt(node)}`);
  }
  for (const paragraph of all("article p")) {
    if (paragraph.closest(".cell_output")) continue;
    const prose = paragraph.cloneNode(true);
    prose.querySelectorAll("code, .math, .pasted-text").forEach((node) => node.remove());
    if (/\$\$|\$[^$]*[\\^_][^$]*\$|\{(glue|cite|doc|ref|eq|prf)\b/.test(prose.textContent)) {
      faults.push(`markup shown as text: ${excerpt(prose)}`);
    }
  }
  for (const image of all("img")) {
    if (!image.naturalWidth) faults.push(`broken image: ${image.getAttribute("src")}`);
    if (!image.alt || /\.png$/.test(image.alt)) faults.push(`no description: ${image.src}`);
  }

  // Wide tables and code may scroll in a box of their own. Nothing else may stick out.
  const width = document.documentElement.clientWidth;
  const scrolls = (node) => /auto|scroll/.test(getComputedStyle(node).overflowX);
  const sticksOut = (node) => {
    if (node.matches("mjx-assistive-mml") || !node.checkVisibility()) return [];
    if (node.getBoundingClientRect().right > width + 1) return [node];
    return scrolls(node) ? [] : [...node.children].flatMap(sticksOut);
  };
  for (const node of all("article").flatMap(sticksOut)) {
    faults.push(`wider than ${width} pixels: <${node.localName}> ${excerpt(node)}`);
  }
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  for (const node of all("article :is(div, pre, mjx-container)")) {
    const hides = scrolls(node) && node.scrollWidth > node.clientWidth + 1;
    if (hides && node.checkVisibility() && !node.cue?.checkVisibility()) {
      faults.push(`scrolls with no cue at ${width} pixels: ${excerpt(node)}`);
    }
  }
  for (const node of all("div.math > mjx-container")) {
    if (node.scrollWidth > node.clientWidth + 1) faults.push(`an equation is cut at ${width} pixels: ${excerpt(node)}`);
  }
  for (const cell of all(".book-table :is(th, td)")) {
    if (cell.scrollWidth > cell.clientWidth + 2) faults.push(`a cell prints over the next at ${width} pixels: ${excerpt(cell)}`);
  }
  if (document.documentElement.scrollWidth > width + 1) {
    faults.push(`the page scrolls sideways at ${width} pixels`);
  }
  return faults;
}
