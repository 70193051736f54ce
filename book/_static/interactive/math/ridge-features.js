// The SVM and least squares through the origin, on points of the plane with a private feature each.
/// <reference path="basics.js" />

/** @typedef {[number, number]} Pair */

const ON_THE_MARGIN = 1 + 1e-9;
const NO_STRENGTH = 1e-7; // a private feature below this is lost in the rounding of the others

/**
 * The w that minimises `|1 - row · w|² + strength² |w|²`, summed over the rows. Cramer's rule is
 * written in cross products, in which nothing cancels when the strength is small.
 * @param {Pair[]} rows
 * @param {number} strength
 * @returns {Pair}
 */
function planeRidge(rows, strength) {
  const penalty = strength ** 2;
  const trace = sumOf(rows.map((row) => dot(row, row)));
  const pull = [0, 1].map((axis) => sumOf(rows.map((row) => row[axis])));
  const turned = [0, 0];
  let area = 0;
  for (const a of rows) {
    for (const b of rows) {
      const cross = a[0] * b[1] - a[1] * b[0];
      turned[0] -= a[1] * cross;
      turned[1] += a[0] * cross;
      area += cross ** 2 / 2;
    }
  }
  if (area <= 1e-26 * trace ** 2) {
    const scale = trace + penalty || 1; // the rows lie on one line
    return [pull[0] / scale, pull[1] / scale];
  }
  const determinant = area + penalty * trace + penalty ** 2;
  return [
    (turned[0] + penalty * pull[0]) / determinant,
    (turned[1] + penalty * pull[1]) / determinant,
  ];
}

/**
 * With no private features, one or two points hold up the boundary. Try them all.
 * @param {Pair[]} rows
 */
function shortestSeparator(rows) {
  const candidates = rows.flatMap((a, i) => rows.slice(i).map((b) => planeRidge([a, b], 0)));
  const feasible = candidates.filter((w) => rows.every((row) => dot(row, w) >= 1 - 1e-9));
  return feasible.sort((v, w) => dot(v, v) - dot(w, w)).at(0);
}

/**
 * A private feature tops its point's margin up to 1, at the cost `(shortfall / strength)²`. So the
 * SVM is a ridge regression on the points that fall short, and Newton's method finds which do.
 * @param {Pair[]} rows
 * @param {number} strength
 */
function toppedUpSeparator(rows, strength) {
  /** @type {Pair} */
  let w = [0, 0];
  for (let step = 0; step < 100; step++) {
    const short = rows.filter((row) => dot(row, w) <= 1 + 1e-12);
    const goal = planeRidge(short, strength);
    const settled = rows.every((row) =>
      short.includes(row) ? dot(row, goal) <= 1 + 1e-12 : dot(row, goal) >= 1 - 1e-12,
    );
    if (settled) return goal;
    const [from, way] = [w, [goal[0] - w[0], goal[1] - w[1]]];
    /** @type {(share: number) => Pair} */
    const along = (share) => [from[0] + share * way[0], from[1] + share * way[1]];
    let [low, high] = [0, 1];
    for (let halving = 0; halving < 55; halving++) {
      w = along((low + high) / 2);
      const gains = rows.map((row) => Math.max(0, 1 - dot(row, w)) * dot(row, way));
      if (sumOf(gains) > strength ** 2 * dot(w, way)) low = (low + high) / 2;
      else high = (low + high) / 2;
    }
    w = along(high);
  }
  throw new NoAnswer("The private features are too faint for double precision. Raise them.");
}

/** @param {Point[]} points */
function whyNotSeparable(points) {
  const remedy = "Move a point, or give the private features some strength.";
  /** @type {(a: Point, b: Point) => boolean} */
  const clash = (a, b) => a.x1 === b.x1 && a.x2 === b.x2 && a.label !== b.label;
  if (points.some((a) => points.some((b) => clash(a, b)))) {
    return `Two points coincide and have different labels, so no line separates them. ${remedy}`;
  }
  return `No line through the origin separates these points, so there is no SVM. ${remedy}`;
}

/**
 * `margin` counts the private weights too. `angle`, in degrees, is that between the two lines.
 * @param {{points: Point[], strength: number}} state
 */
function solvePlane({ points, strength }) {
  requireBothClasses(points);
  /** @type {Pair[]} */
  const rows = points.map(({ x1, x2, label }) => [label * x1, label * x2]);
  const faint = strength < NO_STRENGTH;
  const svm = faint ? shortestSeparator(rows) : toppedUpSeparator(rows, strength);
  if (!svm) throw new NoAnswer(whyNotSeparable(points));
  const squares = planeRidge(rows, faint ? 0 : strength);

  const margins = rows.map((row) => dot(row, svm));
  const privateWeights = faint ? [] : margins.map((margin) => Math.max(0, 1 - margin) / strength);
  if (Math.min(Math.hypot(...svm), Math.hypot(...squares)) < 1e-12) {
    throw new NoAnswer("The points cancel, and leave no weight in the plane to draw. Move one.");
  }
  const turn = Math.atan2(Math.abs(svm[0] * squares[1] - svm[1] * squares[0]), dot(svm, squares));
  const support = margins.map((margin) => margin <= ON_THE_MARGIN);
  return {
    svm,
    squares,
    margins,
    support,
    support_vectors: support.filter(Boolean).length,
    margin: 1 / Math.hypot(...svm, ...privateWeights),
    angle: turn < 1e-10 ? 0 : (180 / Math.PI) * turn,
  };
}
