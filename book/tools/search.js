// Ranks the book's sections and the package's messages for a query, by BM25.

const MOST_RESULTS = 20;

// A flag is one term, hyphens included. Other words lose a plural's ending.
const terms = (text) =>
  (text.toLowerCase().match(/(?<![\w-])--[a-z][a-z-]*|[\p{L}\p{N}_]+/gu) ?? []).map((term) =>
    term.startsWith("--") ? term : term.replace(/(?<=...)(?<!s)s$/, ""));

function rank(query) {
  for (const entry of entries) {
    entry.terms ??= terms(entry.message ?? `${entry.title} ${entry.title} ${entry.text}`);
  }
  const asked = [...new Set(terms(query))];
  const uses = entries.map((entry) => asked.map((term) => entry.terms.filter((t) => t === term).length));
  const rarity = asked.map((_, k) => Math.log(1 + entries.length / (0.5 + uses.filter((n) => n[k]).length)));
  const flagsOnly = asked.every((term) => term.startsWith("--"));
  const score = (entry, counts) => {
    const damping = 0.6 + entry.terms.length / 300;
    const sum = counts.reduce((total, n, k) => total + (rarity[k] * n) / (n + damping), 0);
    if (entry.message) {
      // A message ranks high only if the query is made of its words, or holds most of them.
      const shared = counts.filter(Boolean).length;
      return shared < 3 ? 0.3 * sum : (2 * sum * shared) / Math.min(asked.length, new Set(entry.terms).size);
    }
    // A page that teaches a flag comes before the list of commands, and that before a chapter.
    if (!entry.address.includes("/manual/")) return (flagsOnly ? 0.1 : 1) * sum;
    return (flagsOnly && entry.address.includes("/commands") ? 0.5 : 1.2) * sum;
  };
  const rarestFirst = asked.map((term, k) => [term, rarity[k]]).sort((a, b) => b[1] - a[1]);
  return entries
    .map((entry, at) => ({ ...entry, score: score(entry, uses[at]) }))
    .filter((entry) => entry.score > 0)
    .sort((one, other) => other.score - one.score)
    .slice(0, MOST_RESULTS)
    .map((entry) => ({ ...entry, term: rarestFirst.find(([term]) => entry.terms.includes(term))[0] }));
}

function excerpt({ message, text, term }) {
  if (message) return `Message: ${message}`;
  const at = Math.max(0, text.toLowerCase().search(new RegExp(`(?<![\\w-])${term}s?(?![\\w-])`)));
  return `…${text.slice(Math.max(0, at - 80), at + 160)}…`;
}

function showResults(query) {
  const make = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };
  const items = rank(query).map((entry) =>
    make("li", {}, make("a", { href: entry.address }, entry.title), make("p", { className: "context" }, excerpt(entry))));
  const results = items.length ? make("ul", { className: "search" }, ...items) : "No page holds those words.";
  document.getElementById("search-results").replaceChildren(results);
}

addEventListener("DOMContentLoaded", () => {
  const query = new URLSearchParams(location.search).get("q");
  if (!query) return;
  for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
  showResults(query);
});
