// Figures as SVG, in the colours of paper, so that what is saved or printed is what was seen.

const COLOURS = ["#0b62a4", "#a94a08", "#14785a", "#a03a8c", "#6b5b12", "#5546b8", "#b3243a", "#0d7482"];
const [INK, GREY, FAINT] = ["#1b2028", "#59626f", "#d9dde3"];

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

const caption = (x, y, text, style) => shape("text", { x, y, fill: INK, "text-anchor": "middle", ...style }, text);
const stroke = (points, colour, style) => shape("polyline", { points: points.join(" "), fill: "none", stroke: colour, ...style });
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function drawing(width, height, title, ...shapes) {
  const look = { class: "drawing", role: "img", "font-family": "system-ui, sans-serif", "font-size": 12 };
  return shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...look },
    shape("title", {}, title), shape("rect", { width, height, fill: "#fff" }), ...shapes);
}

const saveDrawing = (key, draw) =>
  download("Download SVG", `${key}.svg`, "image/svg+xml", () => new XMLSerializer().serializeToString(draw()));

/**
 * Estimates with intervals for each group, joined into paths if the groups are ordered. A series is
 * {name, colour, dashed, points}, and a point is {value, low, high, hollow} or null.
 */
function chart(title, axis, series, format = String) {
  const { groups, ordered } = differences;
  const width = Math.min(byId("headline").clientWidth, 820), [left, right] = [46, width - 12];
  const step = (right - left) / groups.length, names = groups.map((group) => shortened(group, 18));
  const longest = 6.5 * Math.max(...names.map((text) => text.length)), slanted = longest > step - 6;
  const lines = (text) => text.match(new RegExp(`.{1,${Math.floor(width / 7.2)}}(?= |$)|\\S+`, "g"));
  const headings = [...lines(title).map((text) => [text, "bold"]), ...lines(axis).map((text) => [text, "normal"])];
  const legendTop = 6 + 16 * headings.length, top = legendTop + 17 * series.length + 14, bottom = top + 220;
  const height = bottom + 26 + (slanted ? 0.85 * longest : 0);

  const values = series.flatMap(({ points }) => points.flatMap((point) => (point ? [point.value, point.high ?? 0] : [])));
  const most = Math.max(0.01, ...values), power = 10 ** Math.floor(Math.log10(most / 5));
  const tick = power * [1, 2, 5, 10].find((size) => 5 * size * power >= most), nTicks = Math.ceil(most / tick - 1e-9);
  const y = (value) => bottom - ((bottom - top) * Math.max(value, 0)) / (tick * nTicks);
  const x = (at, k = 0) => left + step * (at + 0.5) + Math.min(5, step / 10) * k;

  const grid = Array.from({ length: nTicks + 1 }, (_, n) => [
    stroke([[left, y(n * tick)], [right, y(n * tick)]], n ? FAINT : GREY),
    caption(left - 6, y(n * tick) + 4, format(+(n * tick).toPrecision(6)), { "text-anchor": "end" })]);
  const labels = names.map((text, at) => (slanted && at % Math.ceil(15 / step) ? [] : caption(x(at), bottom + 16, text,
    slanted ? { "text-anchor": "end", transform: `rotate(-55 ${x(at)} ${bottom + 12})` } : {})));
  const marks = series.map(({ name, colour, dashed, points }, k) => {
    const look = { "stroke-width": 1.8, "stroke-dasharray": dashed ? "5 4" : "none" }, row = legendTop + 17 * k + 10;
    const placed = points.flatMap((point, at) => (point ? [[x(at, dashed ? 0 : k), point]] : []));
    return [
      stroke([[8, row], [30, row]], colour, look),
      caption(36, row + 4, shortened(name, Math.floor((width - 40) / 6.2)), { "text-anchor": "start" }),
      ordered ? stroke(placed.map(([across, point]) => [across, y(point.value)]), colour, look) : [],
      placed.map(([across, { value, low, high, hollow }]) => (dashed
        ? (ordered ? [] : stroke([[across - 16, y(value)], [across + 16, y(value)]], colour, look))
        : [stroke([[across, y(low ?? value)], [across, y(high ?? value)]], colour, look),
          shape("circle", { cx: across, cy: y(value), r: 4, stroke: colour, "stroke-width": 1.5, fill: hollow ? "#fff" : colour })])),
    ];
  });
  const heading = headings.map(([text, weight], at) => caption(8, 16 * (at + 1), text.trim(), { "text-anchor": "start", "font-weight": weight }));
  const figure = drawing(width, height, title, ...[heading, grid, labels, marks].flat(Infinity));
  return [figure, element("div", { class: "tools" }, saveDrawing(title, () => figure))];
}
