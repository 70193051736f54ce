// The talk's two problems for points of the plane, each solved as it is stated.
/// <reference path="basics.js" />

/** @typedef {"1" | "2" | "inf"} Norm That of a disturbance. */
/** @typedef {{points: Point[], c: number, norm: Norm}} RobustState */
/** @typedef {(line: number[]) => {value: number, slope: number[]}} Loss A line is [w1, w2, b]. */

const LONGEST_LINE = 1e7;
const CORNERS = {
  1: [
    [1, 0],
    [0, 1],
    [-1, 0],
    [0, -1],
  ],
  inf: [
    [1, 1],
    [-1, 1],
    [-1, -1],
    [1, -1],
  ],
};

/**
 * The least value of a convex loss, by the ellipsoid method: each step cuts away the half of an
 * ellipsoid in which the loss rises. What is left gives a floor under the least value.
 * @param {Loss} loss It is never negative.
 * @param {number} tolerance
 */
function minimise(loss, tolerance) {
  const line = [0, 0, 0];
  const axes = [0, 1, 2].map((i) => line.map((_, j) => LONGEST_LINE * Number(i === j)));
  let best = { value: Infinity, line };
  let floor = 0;
  for (let step = 0; step < 3000 && floor < (1 - tolerance) * best.value; step++) {
    const outside = dot(line, line) > LONGEST_LINE ** 2;
    const { value, slope } = outside ? { value: Infinity, slope: line } : loss(line);
    if (value < best.value) best = { value, line: [...line] };
    const along = axes.map((axis) => dot(axis, slope));
    const reach = Math.sqrt(dot(along, along));
    if (!outside) floor = Math.max(floor, value - reach);
    if (!reach) break;
    for (let j = 0; j < 3; j++) {
      const way = (axes[0][j] * along[0] + axes[1][j] * along[1] + axes[2][j] * along[2]) / reach;
      line[j] -= way / 4;
      for (let i = 0; i < 3; i++) {
        axes[i][j] =
          Math.sqrt(9 / 8) * (axes[i][j] - ((1 - Math.SQRT1_2) * way * along[i]) / reach);
      }
    }
  }
  return best;
}

/**
 * @param {Point} point
 * @param {number[]} line
 */
function marginOf({ x1, x2, label }, line) {
  return label * (line[0] * x1 + line[1] * x2 + line[2]);
}

/**
 * @param {Point[]} points
 * @param {number[]} line
 */
function hingeLoss(points, line) {
  const slope = [0, 0, 0];
  let value = 0;
  for (const point of points) {
    const shortfall = 1 - marginOf(point, line);
    if (shortfall <= 0) continue;
    value += shortfall;
    slope[0] -= point.label * point.x1;
    slope[1] -= point.label * point.x2;
    slope[2] -= point.label;
  }
  return { value, slope };
}

/**
 * The hinge loss plus c times the dual norm of the weights. No point moves.
 * @param {RobustState} state
 * @returns {Loss}
 */
function regularisedLoss({ points, c, norm }) {
  return (line) => {
    const [w1, w2] = line;
    const length = Math.sqrt(w1 * w1 + w2 * w2) || 1;
    let gradient = [w1 / length, w2 / length];
    if (norm === "inf") gradient = [Math.sign(w1), Math.sign(w2)];
    if (norm === "1")
      gradient = Math.abs(w1) >= Math.abs(w2) ? [Math.sign(w1), 0] : [0, Math.sign(w2)];
    const { value, slope } = hingeLoss(points, line);
    return {
      value: value + c * dot(gradient, line), // a norm is its gradient times its argument
      slope: [slope[0] + c * gradient[0], slope[1] + c * gradient[1], slope[2]],
    };
  };
}

/**
 * For each point, the place within the ball that hurts most, and how much loss the move adds. The
 * loss is convex, so no split of the budget does more harm than spending it all on one point.
 * @param {RobustState} state
 * @param {number[]} line
 */
function attacks({ points, c, norm }, line) {
  const angle = Math.atan2(line[1], line[0]);
  const rim = norm === "2" ? [[Math.cos(angle), Math.sin(angle)]] : CORNERS[norm];
  const [u1, u2] = rim.reduce((a, b) => (dot(b, line) > dot(a, line) ? b : a));
  return points.map((point) => {
    const { x1, x2, label } = point;
    const moved = { x1: x1 - label * c * u1, x2: x2 - label * c * u2, label };
    const before = Math.max(0, 1 - marginOf(point, line));
    return { moved, harm: Math.max(0, 1 - marginOf(moved, line)) - before };
  });
}

/**
 * The plain hinge loss of the points after the adversary's best move. It has no penalty.
 * @param {RobustState} state
 * @returns {Loss}
 */
function robustLoss(state) {
  return (line) => {
    const moves = attacks(state, line);
    const worst = moves.reduce((a, b) => (b.harm > a.harm ? b : a));
    const disturbed = state.points.map((point, i) => (moves[i] === worst ? worst.moved : point));
    return hingeLoss(disturbed, line);
  };
}

/**
 * @param {RobustState} state
 * @param {number} tolerance The relative error of each value.
 */
function solveRobust(state, tolerance = 1e-8) {
  requireBothClasses(state.points);
  return {
    robust_value: minimise(robustLoss(state), tolerance).value,
    regularised_value: minimise(regularisedLoss(state), tolerance).value,
  };
}

/**
 * A line that solves the regularised problem. Of several, a short one, so that the picture is still.
 * @param {RobustState} state
 */
function regularisedLine(state) {
  const loss = regularisedLoss(state);
  const tieBreak = 1e-6;
  return minimise((line) => {
    const { value, slope } = loss(line);
    return {
      value: value + tieBreak * dot(line, line),
      slope: slope.map((each, j) => each + 2 * tieBreak * line[j]),
    };
  }, 1e-12).line;
}
