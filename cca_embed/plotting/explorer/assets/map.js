// The map. Leaflet pans and zooms it; here we choose the labels that fit.

const map = L.map("map", {
  crs: L.CRS.Simple, minZoom: -1, maxZoom: 6, zoomSnap: 0, attributionControl: false,
  zoomAnimation: false, // one that ended after a change of view would move the new view
  // One finger and the wheel scroll the page. Two fingers move the map, as does the wheel after a click.
  dragging: !matchMedia("(pointer: coarse)").matches, scrollWheelZoom: false, maxBoundsViscosity: 1,
});
map.on("focus", () => map.scrollWheelZoom.enable()).on("blur mouseout", () => map.scrollWheelZoom.disable());
const CENTRE = [0.5, 0.51, 0];
const [dots, labels] = [L.layerGroup().addTo(map), L.layerGroup().addTo(map)];
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "13px system-ui, sans-serif";
let [places, labelled, extent, placing] = [[], [], null, false];
const locate = (x, y) => L.latLng(y * extent.y, x * extent.x);

/**
 * Draws [row, x, y, class] items, whose order is that of their claim to a label.
 * A view is "x_y_zoom", with x and y from 0 to 1, so it means the same on any screen.
 */
function showMap(items, view, arrows = []) {
  placing = true;
  const { x: width, y: height } = map.stop().invalidateSize({ pan: false }).getSize();
  extent = L.point(Math.max(100, Math.min(width - 90, 1.5 * height)), Math.max(100, height - 60));
  const [across, up] = [1, 2].map((axis) => {
    const values = items.map((item) => item[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => (high > low ? (value - low) / (high - low) : 0.5));
  });
  places = items.map(([row, , , kind], at) => {
    const text = name(row).length > 30 ? `${name(row).slice(0, 29)}…` : name(row);
    return { row, kind, text, at: locate(across[at], up[at]), width: ruler.measureText(text).width };
  });
  const asked = (view ?? "").split("_").map(parseFloat);
  const [x, y, zoom] = asked.length === 3 && asked.every(Number.isFinite) ? asked : CENTRE;
  dots.clearLayers();
  map.setMaxBounds(null).setView(locate(x, y), zoom, { animate: false });
  confine();
  placing = false;

  const dashed = { className: "arrow", weight: 1.5, dashArray: "4", interactive: false };
  for (const ends of arrows) L.polyline(ends.map((end) => places[end].at), dashed).addTo(dots);
  // One path of round-capped strokes without length is far quicker than a marker for each dot.
  const round = { weight: places.length > 500 ? 4 : 6, smoothFactor: 0, noClip: true, interactive: false };
  for (const className of new Set(places.map((place) => place.kind))) {
    const strokes = places.filter((place) => place.kind === className).map(({ at }) => [at, at]);
    L.polyline(strokes, { ...round, className }).addTo(dots);
  }
  drawLabels();
}

/** Keeps the middle of the map among the words, so that they cannot be dragged out of sight. */
function confine() {
  const margin = map.getSize().divideBy(2 * 2 ** map.getZoom());
  const bounds = L.latLngBounds([-margin.y, -margin.x], [extent.y + margin.y, extent.x + margin.x]);
  map.panInsideBounds(bounds, { animate: false }).setMaxBounds(bounds);
}

/** The map as it stands, as a drawing that can be saved or printed at any size. */
function mapDrawing() {
  const size = map.getSize(), point = (place) => map.latLngToContainerPoint(place.at);
  const colour = ({ kind }) => COLOURS[{ chosen: 1, near: 0 }[kind] ?? kind.slice(3)] ?? GREY;
  return drawing(size.x, size.y, byId("heading").textContent,
    ...places.map((place) => shape("circle", { cx: point(place).x, cy: point(place).y, r: 2, fill: colour(place), opacity: 0.5 })),
    ...labelled.map(([place, above]) => caption(point(place).x, point(place).y + (above ? -5 : 15), place.text,
      { fill: colour(place), "font-size": 13, "font-weight": place.kind === "chosen" ? "bold" : "normal" })));
}

/** Puts each label above its dot, or else below it, or else nowhere. */
function drawLabels() {
  const frame = L.bounds([0, 0], map.getSize());
  const taken = [L.bounds([0, 0], [48, 78])]; // the zoom buttons
  const isFree = (box) => frame.contains(box) && !taken.some((other) => other.overlaps(box));
  labels.clearLayers();
  labelled = [];
  for (const place of places) {
    const { row, at, kind, text, width } = place;
    const { x, y } = map.latLngToContainerPoint(at);
    if (!frame.contains([x, y])) continue;
    const [half, height] = kind === "chosen" ? [0.6 * width + 8, 23] : [width / 2 + 4, 18];
    const boxes = [-1, 1].map((way) => L.bounds([x - half, y + way], [x + half, y + way * height]));
    const box = boxes.find(isFree) ?? (kind === "chosen" && boxes[0]);
    if (!box) continue;
    taken.push(box);
    labelled.push([place, box === boxes[0]]);
    const html = Object.assign(link(row), { tabIndex: -1, textContent: text, draggable: false });
    const className = `label ${kind} ${box === boxes[0] ? "above" : "below"}`;
    L.marker(at, { keyboard: false, icon: L.divIcon({ html, className, iconSize: [0, 0] }) }).addTo(labels);
  }
}

map.on("zoomend", () => placing || confine());
map.on("moveend", () => {
  if (placing || !extent) return;
  drawLabels();
  const { lat, lng } = map.getCenter();
  remember("map", [lng / extent.x, lat / extent.y, map.getZoom()].map((value) => +value.toFixed(4)).join("_"));
});

map.on("click", ({ containerPoint, originalEvent }) => {
  const hit = places.find(({ at }) => map.latLngToContainerPoint(at).distanceTo(containerPoint) < 5);
  if (hit && !originalEvent.target.closest("a")) go(address({ word: words[hit.row] }));
});

byId("map-tools").append(
  button("Reset the map", () => map.setMaxBounds(null).setView(locate(...CENTRE), 0, { animate: false }).fire("zoomend")),
  saveDrawing("map", mapDrawing),
);
addEventListener("beforeprint", () => extent && byId("printed-map").replaceChildren(mapDrawing()));
