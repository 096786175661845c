// What a comparison of groups found: the ranking, and for one word its answer, tests, sides and senses.

const testsOf = (entry) => entry.tests.map((test) => Object.fromEntries(differences.columns.map((key, k) => [key, test[k]])));
const isClear = (test) => test.q !== null && test.reading !== "no clear difference";
const groupName = (group) => differences.groups[group];
const decimal = (value) => value?.toFixed(2) ?? "";
const share = (value) => `${Math.round(100 * value)}%`;
const shownWord = (word) => (rows.has(word) ? name(rows.get(word)) : word);

function findTested(query) {
  const row = find(query);
  return tested.get(query) ?? tested.get(query.trim().toLowerCase()) ?? (query.includes("*") ? undefined : tested.get(words[row]));
}

const designBox = () => element("p", { class: "design" }, [data.corpus, ...differences.design].join(" "));

/** A table of tests, with their intervals on one scale, and a key to its figures. */
function testTable(tests, key) {
  const widest = tests.reduce((most, test) => Math.max(most, test.distance ?? 0, test.high ?? 0), 1);
  const some = (column) => tests.some((test) => (test[column] ?? null) !== null);
  const isSlight = (test) => test.distance < 0.005 && isClear(test);
  const distance = (test) => {
    if ((test.distance ?? null) === null) return "";
    const [at, low, high] = [test.distance, test.low, test.high].map((value) => percent(value / widest));
    const range = element("span", { class: "range", style: `--at: ${at}; --low: ${low}; --high: ${high}` });
    return [range, isSlight(test) ? "<0.01" : decimal(test.distance)];
  };
  const group = (test) => (key === "ranking" ? groupName(test.group) : element("a", { href: pairAddress(test), "data-stay": "" }, groupName(test.group)));
  const columns = [
    key === "ranking" && ["Word", (test) => mention(test.word)],
    [differences.field, group, "text"],
    tests.some((test) => test.baseline !== differences.baseline) && ["Against", (test) => groupName(test.baseline), "text"],
    ["Uses", (test) => number(test.n_group)],
    ["Baseline uses", (test) => number(test.n_baseline)],
    ["Distance", distance, "distance"],
    ["95% interval", (test) => (test.reading ? `${decimal(test.low)} to ${decimal(test.high)}` : "")],
    some("unadjusted") && ["Unadjusted", (test) => decimal(test.unadjusted)],
    some("drift") && ["Drift", (test) => decimal(test.drift)],
    ["q", (test) => (!test.reading ? "" : test.q < 0.001 ? "<0.001" : test.q.toFixed(3))],
    ["Reading", (test) => element("span", { class: isClear(test) ? "clear" : "note" }, test.reading ?? `Not tested. ${test.reason}`), "text long"],
  ].filter(Boolean);
  const record = (test) => ({
    word: test.word, ...Object.fromEntries(differences.columns.map((column) => [column, test[column]])),
    group: groupName(test.group), baseline: groupName(test.baseline), design: differences.design.join(" "),
  });
  const figures = [
    differences.scale, "The line is its 95% interval.",
    some("unadjusted") && "Unadjusted is the distance if nothing is held equal.",
    some("drift") && "Drift is the distance of a typical word that is as frequent.",
    "q is the share of false alarms to expect among findings at least this strong. A difference is clear if q is at most 0.05.",
  ];
  const readings = Object.entries(differences.readings).filter(([reading]) => tests.some((test) => test.reading === reading));
  return [
    ...table(columns, tests, { key, step: key === "ranking" ? N_LISTED : Infinity, record }),
    note(figures.filter(Boolean).join(" ")),
    element("ul", { class: "note" }, ...readings.map(([reading, text]) => element("li", {}, element("b", {}, reading), `: ${text}`))),
  ];
}

function showRanking() {
  const { field, n_tests: nTests, n_discoveries: nFound } = differences;
  headline(`How use differs by ${field}`, `Pick a word to see how it differs, or search for one. ${limit}`);
  fill("answer", `${nFound ? number(nFound) : "None"} of ${number(nTests)} tests ${nFound === 1 ? "shows" : "show"} a clear difference.`);
  const tests = differences.ranking.map((at) => ({ ...testsOf(differences.words[at])[0], word: differences.words[at].word }));
  fill("differences", designBox(), element("h3", {}, "Each word’s strongest result, clear differences first"), ...testTable(tests, "ranking"));
}

/** The true reason that the page has no test of a word. */
function showUntested(word, known) {
  if (differences.omitted.includes(word)) {
    fill("answer", "This word was tested, but the page has no room for its figures. Run compare with --word for them.");
  } else if (known) {
    fill("answer", differences.named
      ? "This word was not tested: it was not among the words named. Run compare with --word for it."
      : `This word was not tested: it is too rare in the groups that can be compared. ${differences.too_rare}`);
  }
}

function answer(word, tests) {
  const done = tests.filter((test) => test.reading), clear = done.filter(isClear), unclear = done.filter((test) => !isClear(test));
  if (!done.length) return `This word could not be tested. ${tests[0].reason}`;
  const names = (some) => (some.length > 5 ? `${some.length} of the groups` : listing(some.map((test) => groupName(test.group))));
  const baseline = listing([...new Set(done.map((test) => groupName(test.baseline)))]);
  if (!clear.length) return `No clear difference: the use of “${word}” in ${names(unclear)} is no further from its use in ${baseline} than chance could make it.`;
  const marked = clear.filter((test) => test.reading === "stands out");
  const size = marked.length ? ` In ${names(marked)} it differs more than most words do.`
    : clear.every((test) => test.reading === "slight") ? " The difference is slight."
    : clear.some((test) => test.reading === "like other words") ? " But other words differ about as much." : "";
  return `The use of “${word}” in ${names(clear)} differs clearly from its use in ${baseline}.${size}${unclear.length ? ` There is no clear difference in ${names(unclear)}.` : ""}`;
}

function showDifferences(entry, view) {
  const found = testsOf(entry), { baseline } = found[0], word = shownWord(entry.word);
  const tests = differences.groups.flatMap((_, group) => {
    const reason = (baseline === differences.baseline && differences.obstacles[group]) || differences.too_rare;
    const absent = { group, baseline, n_group: entry.uses?.[group], n_baseline: entry.uses?.[baseline], q: null, reason };
    return group === baseline ? [] : [{ ...(found.find((test) => test.group === group) ?? absent), word: entry.word }];
  });
  fill("answer", answer(word, tests));
  if (entry.forms) fill("summary", entry.forms);
  if (!entry.uses) return;
  const series = (point) => differences.groups.map((_, group) => {
    const test = tests.find((one) => one.group === group);
    return group === baseline ? { value: 0 } : test.reading ? point(test) : null;
  });
  const drift = series((test) => (test.drift === null ? null : { value: test.drift }));
  const figure = tests.some((test) => test.reading) ? chart(`“${word}” by ${differences.field}`, `Distance from its use in ${groupName(baseline)}: 0 is the same, and about 1 unrelated. Hollow: no clear difference.`, [
    { name: `“${word}”, with 95% intervals`, colour: COLOURS[0], points: series((test) => ({ value: test.distance, low: test.low, high: test.high, hollow: !isClear(test) })) },
    ...(drift.filter(Boolean).length > 1 ? [{ name: "General drift: a typical word as frequent", colour: GREY, dashed: true, points: drift }] : []),
  ]) : [];
  fill("differences", designBox(), ...figure, element("p", {}, entry.change ?? ""), ...testTable(tests, "groups"), ...sideBySide(entry, found, view));
  if (entry.senses) showSenses(entry, word);
}

function pairAddress({ baseline, group }) {
  const view = currentView();
  view.set("pair", `${baseline}_${group}`);
  return address(view);
}

/** What marks the word in two groups. They start as those of the clearest result, or the best attested. */
function sideBySide(entry, tests, view) {
  if (!entry.sides) return tests[0].reading ? [note("The page has room for the context words and passages of only some words. Run compare with --word for this one’s.")] : [];
  const done = tests.filter((test) => test.reading);
  const first = done.find(isClear) ?? done.reduce((best, test) => (test.n_group > best.n_group ? test : best));
  const asked = (view.get("pair") ?? "").split("_").map(Number);
  const pair = asked.length === 2 && asked.every((group) => group in entry.sides) ? asked : [first.baseline, first.group];
  const listed = (title, found) => (found.length ? [note(title), chips(found.map(mention))] : []);
  const boxes = pair.map((group, at) => {
    const options = differences.groups.map((label, k) => Object.assign(element("option", {}, `${label} (${number(entry.uses[k])} uses)`), { selected: k === group }));
    const select = element("select", { "aria-label": `${["First", "Second"][at]} group` }, ...options);
    select.onchange = () => {
      const [baseline, other] = pair.with(at, select.selectedIndex);
      stay(pairAddress({ baseline, group: other }));
      document.querySelectorAll(".sides select")[at].focus({ preventScroll: true });
    };
    const side = entry.sides[group];
    const parts = side ? [...listed("Nearer in meaning to", side.neighbors), ...listed("More often beside", side.contexts), ...side.passages.map(quotation)] : [note("It is not used here.")];
    return element("div", {}, select, ...parts);
  });
  const test = done.find((one) => pair.includes(one.group) && pair.includes(one.baseline));
  const verdict = !test ? "These two were not tested against each other." : isClear(test) ? "These two differ clearly." : "These two do not differ clearly, so what follows may be chance.";
  return [element("h3", { id: "pair" }, "Two groups side by side"), note(`Each box shows what sets its group apart from all the others. ${verdict}`), element("div", { class: "sides" }, ...boxes)];
}

function showSenses({ senses, senses_verdict: verdict, uses }, word) {
  const title = (sense, k) => `${k + 1}: ${sense.contexts.slice(0, 4).map(shownWord).join(", ")}`;
  const series = senses.map((sense, k) => ({
    name: title(sense, k), colour: COLOURS[k % COLOURS.length],
    points: sense.shares.map((found) => found && { value: found[0], low: found[1], high: found[2] }),
  }));
  const records = () => senses.flatMap((sense, k) => sense.shares.flatMap((found, group) =>
    (found ? [{ word, sense: title(sense, k), group: groupName(group), uses: uses[group], share: found[0], low: found[1], high: found[2] }] : [])));
  const [figure, tools] = chart(`Kinds of use of “${word}” by ${differences.field}`, "Share of its uses, with 95% intervals", series, share);
  tools.append(download("Download CSV", `${word} senses.csv`, "text/csv", () => csv(records())));
  const boxes = senses.map((sense, k) => element("div", {},
    element("h4", {}, `Kind ${k + 1}`), chips(sense.contexts.map(mention)), quotation(sense.passage)));
  fill("senses", element("h3", {}, "Kinds of use"),
    note(`${verdict} The kinds were found without looking at the groups. Their number is no count of the word’s senses. The command senses says how firm each one is.`), figure, tools, element("div", { class: "sides" }, ...boxes));
}
