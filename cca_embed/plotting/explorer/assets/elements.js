// Parts of the page. Text only ever enters it through `element`, as a text node, never as HTML.

const byId = (id) => document.getElementById(id);

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const spaced = new Set(data.phrases);
const name = (row) => (spaced.has(row) ? words[row].replaceAll("_", " ") : words[row]);
const number = (value) => value.toLocaleString("en");
const percent = (share) => `${100 * Math.min(Math.max(share, 0), 1)}%`;
const address = (view) => `#${new URLSearchParams(view)}`;
const link = (row) => element("a", { href: address({ word: words[row] }), dir: "auto" }, name(row));
const mention = (word) =>
  rows.has(word) ? link(rows.get(word)) : tested.has(word) ? element("a", { href: address({ word }), dir: "auto" }, word) : element("bdi", {}, word);
const note = (text) => element("p", { class: "note" }, text);
const chips = (nodes) => element("div", { class: "chips" }, ...nodes);

const listing = (items) => new Intl.ListFormat("en-GB").format(items);

function button(text, action) {
  return Object.assign(element("button", { class: "quiet", type: "button" }, text), { onclick: action });
}

function download(text, file, type, contents) {
  return button(text, () => {
    const href = URL.createObjectURL(new Blob([contents()], { type }));
    element("a", { href, download: file.replace(/[^\p{L}\p{N}.]+/gu, "-") }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** Records as CSV. An apostrophe keeps a spreadsheet from running a word as a formula. */
function csv(records) {
  const safe = (text) => (/^'*[\s=+\-@]/.test(text) ? `'${text}` : text);
  const cell = (value) => (typeof value === "string" ? `"${safe(value).replaceAll('"', '""')}"` : value ?? "");
  const lines = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
  return `\ufeff${lines.map((line) => line.map(cell).join(",")).join("\r\n")}\r\n`;
}

/**
 * A table that shows `step` more items at each press of a button, and keeps that length in the
 * address under `key`. A column is [heading, cell, class], and `record` gives an item's row of CSV.
 */
function table(columns, items, { key, step = Infinity, record }) {
  const row = (tag, content) =>
    element("tr", {}, ...columns.map((column) =>
      element(tag, { class: column[2] ?? "", "data-heading": column[0] }, ...[content(column)].flat())));
  const body = element("tbody", {});
  const extend = (length) => {
    const added = items.slice(body.rows.length, length).map((item) => row("td", ([, cell]) => cell(item)));
    body.append(...added);
    more.hidden = body.rows.length === items.length;
    return added;
  };
  const more = button("Show more", () => {
    extend(body.rows.length + step)[0].querySelector("a")?.focus();
    remember(key, body.rows.length);
  });
  extend(Math.max(step, +currentView().get(key) || 0));
  const file = `${byId("heading").textContent} ${key}.csv`;
  const save = download("Download CSV", file, "text/csv", () => csv(items.map(record)));
  const head = element("thead", {}, row("th", ([heading]) => heading));
  return [element("table", {}, head, body), element("div", { class: "tools" }, more, save)];
}

function quotation([before, word, after, source]) {
  const text = element("div", { dir: "auto" }, `… ${before} `, element("mark", {}, word), ` ${after} …`);
  return element("blockquote", {}, text, element("cite", {}, source));
}

/** Gives an input a list of completions, and calls `chosen` when one is taken. */
function addCompletion(input, chosen) {
  const list = element("ul", { role: "listbox", id: `options-${input.name}`, "aria-label": "Words" });
  let [options, active] = [[], -1];
  const draw = () => {
    list.replaceChildren(...options.map((row, at) => {
      const uses = element("span", { class: "note" }, counts ? number(counts[row]) : "");
      const attributes = { role: "option", id: `${list.id}-${at}`, "aria-selected": at === active };
      const option = element("li", attributes, element("bdi", {}, name(row)), uses);
      option.onclick = () => take(row);
      return option;
    }));
    list.hidden = !options.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  };
  const offer = (found) => {
    [options, active] = [found, -1];
    draw();
  };
  const take = (row) => {
    input.value = name(row);
    offer([]);
    chosen();
  };
  const attributes = {
    role: "combobox", "aria-controls": list.id, "aria-autocomplete": "list", dir: "auto",
    autocomplete: "off", autocapitalize: "none", spellcheck: false,
  };
  for (const [key, value] of Object.entries(attributes)) input.setAttribute(key, value);
  input.after(list);
  list.onmousedown = (event) => event.preventDefault(); // or the input would lose the focus first
  input.oninput = () => offer(complete(input.value, 8));
  input.onblur = () => offer([]);
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: options.length }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      active = ((active + 1 + step) % (options.length + 1)) - 1;
      draw();
    } else if (event.key === "Enter" && active >= 0) {
      event.preventDefault();
      take(options[active]);
    } else if (event.key === "Enter" || event.key === "Escape") offer([]);
  };
  draw();
}
