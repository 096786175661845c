// The words and their vectors. A word is known by its row.

const data = JSON.parse(document.getElementById("data").textContent);
const { words, counts, dim, differences } = data;
const tested = new Map(differences?.words.map((entry) => [entry.word, entry]));

// A byte a number, with zeros up to a multiple of four, so that `dot` can read four at once.
const stride = Math.ceil(dim / 4);
const vectors = new Int8Array(4 * stride * words.length);
const packed = new Int32Array(vectors.buffer);
const scales = new Float32Array(words.length);
const bytes = atob(data.vectors);
for (let row = 0; row < words.length; row++) {
  let squares = 0;
  for (let k = 0, at = 4 * stride * row; k < dim; k++, at++) {
    vectors[at] = bytes.charCodeAt(dim * row + k);
    squares += vectors[at] * vectors[at];
  }
  scales[row] = squares && 1 / Math.sqrt(squares);
}

function dot(vector, fours, at) {
  let sum = 0;
  for (let k = 0; k < vector.length; k += 4) {
    const four = fours[at++];
    sum += vector[k] * ((four << 24) >> 24) + vector[k + 1] * ((four << 16) >> 24)
      + (vector[k + 2] * ((four << 8) >> 24) + vector[k + 3] * (four >> 24));
  }
  return sum;
}
const unit = (row) =>
  new Float64Array(vectors.subarray(4 * stride * row, 4 * stride * (row + 1))).map((value) => value * scales[row]);
const cosine = (unitVector, row) => dot(unitVector, packed, stride * row) * scales[row];

/** The n rows nearest to a vector, other than `skipped`, each as [row, cosine]. */
function nearest(vector, n, skipped) {
  const length = Math.hypot(...vector) || 1;
  const best = [];
  for (let row = 0; row < words.length; row++) {
    const score = cosine(vector, row) / length;
    if ((best.length < n || score > best[n - 1][1]) && !skipped.includes(row)) {
      best.splice(best.findLastIndex((other) => other[1] >= score) + 1, 0, [row, score]);
      best.length = Math.min(best.length, n);
    }
  }
  return best;
}

/** The answers to "a is to b as c is to what?", by 3CosAdd. */
function solveAnalogy(rows, n) {
  const [a, b, c] = rows.map(unit);
  return nearest(b.map((value, k) => value - a[k] + c[k]), n, rows);
}

// What people type differs from a word in case, accents and the punctuation between its parts.
const simplify = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("ı", "i")
    .replace(/[\s\p{P}]+/gu, " ").trim() || text.trim();
const simplified = words.map(simplify);
const rows = new Map(words.map((word, row) => [word, row]).reverse());

/** The row that a query means, or -1. */
function find(query) {
  const typed = query.trim().normalize();
  const forms = [query, typed, typed.toLowerCase()].flatMap((form) => [form, form.replaceAll(" ", "_")]);
  return rows.get(forms.find((form) => rows.has(form))) ?? simplified.indexOf(simplify(query));
}

/** Up to n rows for the start of a word: itself, those that start so, and those that hold it. */
function complete(query, n) {
  const start = simplify(query);
  const found = new Set([find(query)].filter((row) => row >= 0));
  for (const matches of start ? ["startsWith", "includes"] : []) {
    for (let row = 0; row < words.length && found.size < n; row++) {
      if (simplified[row][matches](start)) found.add(row);
    }
  }
  return [...found];
}

/** Up to n rows whose words share the most pairs of letters with a query. */
function spelledLike(query, n) {
  const padded = ` ${simplify(query).slice(0, 40)} `;
  const pairs = Array.from(padded.slice(1), (_, at) => padded.slice(at, at + 2));
  return simplified
    .map((word, row) => {
      const other = ` ${word} `;
      const shared = pairs.reduce((sum, pair) => sum + other.includes(pair), 0);
      return [row, shared / Math.max(pairs.length, word.length + 1)];
    })
    .filter(([, share]) => share >= 0.5)
    .sort((one, other) => other[1] - one[1])
    .slice(0, n)
    .map(([row]) => row);
}

/** An [x, y] for each row, at distances like those of the vectors, by stress majorisation. */
function layOut(chosen) {
  const gaps = chosen.map(unit).map((vector) => chosen.map((row) => 1.05 - cosine(vector, row)));
  const points = chosen.map((_, i) => [Math.cos, Math.sin].map((wave) => wave(2.4 * i) * i ** 0.5));
  for (let pass = 0; pass < 60 && chosen.length > 1; pass++) {
    for (let i = 0; i < points.length; i++) {
      const point = points[i];
      let sumX = 0, sumY = 0, total = 0;
      for (let j = 0; j < points.length; j++) {
        if (j === i) continue;
        const x = points[j][0], y = points[j][1], gap = gaps[i][j];
        const dx = point[0] - x, dy = point[1] - y;
        const stretch = gap / (Math.sqrt(dx * dx + dy * dy) || 1), weight = 1 / (gap * gap);
        sumX += weight * (x + stretch * dx);
        sumY += weight * (y + stretch * dy);
        total += weight;
      }
      points[i] = [sumX / total, sumY / total];
    }
  }
  return points;
}
