// The three views. The part of the address after # says which is shown, and where the map stands.

const N_LISTED = 15, N_MAPPED = 60;
const limit = words.length < data.vocabulary ? data.about : "";

function fill(id, ...children) {
  byId(id).replaceChildren(...children);
  byId(id).hidden = !children.length;
}

function headline(heading, ...summary) {
  fill("heading", element("bdi", {}, heading));
  fill("summary", ...summary);
}

function showNeighbors(title, chosen, found, view, arrows) {
  const columns = [
    ["Word", ([row]) => link(row)],
    ["Similarity", ([, score]) => [element("span", { class: "bar", style: `--at: ${percent(score)}` }), score.toFixed(2)]],
    ...(counts ? [["Uses", ([row]) => number(counts[row])]] : []),
  ];
  const record = ([row, score]) => ({ word: name(row), similarity: +score.toFixed(3), uses: counts?.[row] });
  const warning = counts ? " A word with few uses may be here by chance." : "";
  fill("words", element("h3", {}, title), ...table(columns, found, { key: "neighbours", step: N_LISTED, record }));
  fill("caption", `Words that are used alike lie close together, as far as a flat map allows. Similarity is the cosine of two words’ vectors, and is at most 1.${warning}`);
  const mapped = [...chosen, ...found.map(([row]) => row)];
  const kind = (at) => (at < chosen.length ? "chosen" : at < chosen.length + N_LISTED ? "near" : "far");
  byId("figure").hidden = false;
  showMap(layOut(mapped).map(([x, y], at) => [mapped[at], x, y, kind(at)]), view.get("map"), arrows);
}

/** The rows of the phrases that hold these words. */
const phrasesWith = (query) => data.phrases.filter((row) => ` ${simplified[row]} `.includes(` ${simplify(query)} `));

/** Says why a query has no vector. `destination` gives the view to which a suggested row leads. */
function showMissing(query, destination) {
  const parts = query.trim().split(/[\s_-]+/), longer = phrasesWith(query);
  const reason = parts.length > 1
    ? `The model ${data.phrases.length ? "has no such phrase" : "has single words only"}${limit ? " among those on this page" : ""}, so the page cannot tell how often the text uses it. Training with --phrase-list would make it one word.`
    : longer.length ? `It is used inside ${longer.length > 1 ? "phrases" : "a phrase"}. ${limit || "On its own the text uses it too seldom, or not at all."}`
    : limit || "The text uses it too seldom, or not at all.";
  fill("summary", `“${query}” has no entry here. ${reason}`);
  const offered = [...new Set([...longer.slice(0, 8), ...parts.slice(0, 8).map(find).filter((row) => row >= 0), ...spelledLike(query, 8)])];
  const offer = (row) => Object.assign(link(row), { href: address(destination(words[row])) });
  if (offered.length) fill("words", element("h3", {}, "Did you mean"), chips(offered.map(offer)));
}

/** How often a word is used. Its vector rests only on its uses outside phrases. */
function describeUses(row) {
  if (!counts) return [];
  const times = (n) => (n === 1 ? "once" : `${number(n)} times`), inside = data.inside[row];
  if (!inside) return [`Used ${times(counts[row])} in the text.`];
  const examples = phrasesWith(name(row)).filter((other) => other !== row).slice(0, 5).flatMap((other) => [", ", link(other)]);
  return [
    `Used ${times(counts[row])} on its own, and ${data.corpus ? "" : "at least "}${times(inside)} inside phrases`,
    ...(examples.length ? [" such as ", ...examples.slice(1)] : []), ". This page is about its uses on its own.",
  ];
}

function showHome(view) {
  if (differences) showRanking();
  else headline("A map of the words", `Words that turn up in the same surroundings lie close together. Search for one, or pick it from the map. ${data.corpus} ${limit}`);
  fill("words", element("h3", {}, "Places to start"), chips(data.starters.map(link)));
  fill("caption", `The ${number(data.overview.length)} ${counts ? "commonest" : "first"} words. Drag to pan, with two fingers on a phone, and zoom in for more labels. Only short distances mean much, and the colours only mark regions.`);
  byId("figure").hidden = false;
  showMap(data.overview.map(([row, x, y, region]) => [row, x, y, `hue${region % 8}`]), view.get("map"));
}

function showWord(view) {
  const query = view.get("word"), entry = findTested(query);
  const row = entry ? rows.get(entry.word) ?? -1 : find(query);
  headline(row < 0 ? query : name(row), ...(row < 0 ? [] : describeUses(row)));
  if (entry) showDifferences(entry, view);
  else if (row < 0) showMissing(query, (word) => ({ word }));
  if (!entry && differences) showUntested(row < 0 ? query : words[row], row >= 0);
  if (row < 0) return;
  showNeighbors("Used most like it", [row], nearest(unit(row), N_MAPPED, [row]), view);
  if (data.passages) {
    const quoted = data.passages[row].map(quotation);
    fill("passages", element("h3", {}, "In the text"), ...(quoted.length ? quoted : [note("There is no passage for this word.")]));
  }
}

function showAnalogy(view) {
  headline("Analogy", "The step from the first word to the second is taken again from the third. It works best for common words in a long text.");
  const typed = ["a", "b", "c"].map((key) => (byId("analogy").elements[key].value = view.get(key) ?? ""));
  if (!typed.every(Boolean)) return;
  const asked = typed.map(find);
  const unknown = asked.indexOf(-1), [a, b, c] = typed;
  if (unknown >= 0) return showMissing(typed[unknown], (word) => ({ a, b, c, ["abc"[unknown]]: word }));
  const answers = solveAnalogy(asked, 2 * N_LISTED);
  showNeighbors("Best answers", asked, answers, view, answers.length ? [[0, 1], [2, 3]] : []);
}

const currentView = () => new URLSearchParams(location.hash.slice(1));
const here = (hash) => location.href.split("#")[0] + hash; // in a frame, "#" alone means the outer page

function show() {
  const view = currentView();
  const analogy = view.has("analogy") || view.has("a"), word = !analogy && view.get("word");
  for (const id of ["answer", "differences", "senses", "words", "passages"]) fill(id);
  byId("figure").hidden = true;
  byId("analogy").hidden = !analogy;
  byId("search").elements.word.value = "";
  byId("tab-home").ariaCurrent = !analogy && !word;
  byId("tab-analogy").ariaCurrent = analogy;
  (analogy ? showAnalogy : word ? showWord : showHome)(view);
  document.title = word || analogy ? `${byId("heading").textContent} · ${data.title}` : data.title;
}

function go(hash) {
  history.replaceState({ top: scrollY }, "");
  if (hash !== location.hash) history.pushState(null, "", here(hash || "#"));
  show();
  scrollTo(0, 0);
}

/** Changes a part of the view, and keeps the reader's place. */
function stay(hash) {
  const top = scrollY;
  history.replaceState(history.state, "", here(hash));
  show();
  scrollTo(0, top);
}

function remember(key, value) {
  const view = currentView();
  view.set(key, value);
  history.replaceState(history.state, "", here(address(view)));
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  show();
  scrollTo(0, history.state?.top ?? 0);
});
addEventListener("click", (event) => {
  const anchor = event.target.closest("a:not([role])");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (byId("map").contains(anchor) && map.dragging.moved()) return;
  if (anchor.hasAttribute("data-stay")) {
    stay(anchor.getAttribute("href"));
    return byId("pair")?.scrollIntoView();
  }
  go(anchor.getAttribute("href"));
  (byId("analogy").hidden ? byId("heading") : byId("analogy").elements.a).focus({ preventScroll: true });
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").elements.word.focus();
});
for (const form of document.forms) {
  const inputs = [...form.querySelectorAll("input")];
  const submit = () => {
    const empty = inputs.find((input) => !input.value.trim());
    if (empty) empty.focus();
    else go(address(new FormData(form)));
  };
  for (const input of inputs) addCompletion(input, submit);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}
show();
