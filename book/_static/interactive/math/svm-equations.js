// The SVM on Gaussian features by formula, as `approximate_svm`, with the truth on the first feature.
/// <reference path="shortfalls.js" />
/// <reference path="shrinkage.js" />

/**
 * @typedef {object} BlockProblem
 * @property {number[]} variances One for each block of features. The true feature is in the first.
 * @property {number[]} counts
 * @property {number} n
 * @property {number} labelNoise
 * @property {number} budget c, as a share of the c at which the weights vanish. 0 is the hard margin.
 * @property {number} [tolerance] The largest relative miss of an equation.
 */

/** @typedef {Score & {norm: number}} FormulaFit `norm` is the length of the weights. */

const CURVE_TOLERANCE = 1e-4; // finer than a pixel

/**
 * Sums over the features, of which one of variance v keeps the share `S = v / (v + cutoff)`.
 * @param {BlockProblem} problem
 * @param {number} cutoff
 */
function keptShares({ variances, counts }, cutoff) {
  let [sum, squares, weights] = [0, 0, 0];
  for (let j = 0; j < counts.length; j++) {
    const share = variances[j] / (variances[j] + cutoff);
    sum += counts[j] * share;
    squares += counts[j] * share * share;
    weights += (counts[j] * share * share) / variances[j];
  }
  return { first: variances[0] / (variances[0] + cutoff), sum, squares, weights };
}

/**
 * Least squares on the labels, which pushes every margin to 1, from above too. It needs d > n.
 * @param {BlockProblem} problem
 * @returns {FormulaFit}
 */
function leastSquaresByFormula(problem) {
  const { variances, counts, n, labelNoise } = problem;
  const { cutoff, price } = shrinkage(variances, counts, n, 0);
  const kept = keptShares(problem, cutoff);
  const agreement = MEAN_SIZE * (1 - 2 * labelNoise);
  const survival = agreement * kept.first;
  const contamination = Math.sqrt((1 - agreement ** 2 + (agreement - survival) ** 2) * price);
  const stray = (contamination ** 2 * kept.weights) / kept.squares;
  return { survival, contamination, norm: Math.sqrt(survival ** 2 / variances[0] + stray) };
}

/**
 * @param {BlockProblem} problem
 * @param {number[]} unknowns The logarithms of: the survival over the labels' agreement with the
 *   truth, which may be 0; the contamination; the cut-off; and with a budget, the shortfall's cap.
 */
function svmEquations(problem, unknowns) {
  const { variances, counts, n, labelNoise, budget } = problem;
  const [gain, contamination, cutoff, cap] = unknowns.map(Math.exp);
  const agreement = MEAN_SIZE * (1 - 2 * labelNoise);
  const survival = agreement * gain;
  const all = shortfalls({ survival, contamination }, labelNoise, 1);
  let { below: onMargin, square, atBoundary } = all;
  if (budget) {
    const beyond = shortfalls({ survival, contamination }, labelNoise, 1 - cap);
    onMargin -= beyond.below;
    square -= beyond.square + 2 * cap * beyond.mean;
    atBoundary -= beyond.atBoundary;
  }
  const kept = keptShares(problem, cutoff);
  const spread = (square * n) / kept.sum ** 2;
  const norm = Math.sqrt(survival ** 2 / variances[0] + spread * kept.weights);
  const ratios = [
    (n * onMargin) / kept.sum,
    // By Stein's lemma, `SU + E[u e] / D` is the agreement times `atBoundary / D`.
    (n * atBoundary * kept.first) / (kept.sum * gain),
    (spread * kept.squares) / contamination ** 2,
  ];
  if (budget) {
    const most = Math.sqrt(n * (dot(counts, variances) + n * agreement ** 2 * variances[0]));
    ratios.push((cutoff * kept.sum * norm) / (budget * most * cap));
  }
  const misses = ratios.map(Math.log);
  return { survival, contamination, norm, supportFraction: all.below, unknowns, misses };
}

/**
 * Solves a few linear equations by Gauss and Jordan's method.
 * @param {number[][]} rows Each ends in its right-hand side. They are overwritten.
 */
function solveLinear(rows) {
  for (let k = 0; k < rows.length; k++) {
    for (let i = k + 1; i < rows.length; i++) {
      if (Math.abs(rows[i][k]) > Math.abs(rows[k][k])) [rows[i], rows[k]] = [rows[k], rows[i]];
    }
    for (const row of rows) {
      const factor = row === rows[k] ? 0 : row[k] / rows[k][k];
      for (let j = k; j < row.length; j++) row[j] -= factor * rows[k][j];
    }
  }
  return rows.map((row, k) => row[rows.length] / row[k]);
}

/**
 * Newton's method. It gives nothing if `start` is too far from the root.
 * @param {BlockProblem} problem
 * @param {number[]} start
 */
function svmRootNear(problem, start) {
  const [nudge, tolerance] = [1e-6, problem.tolerance ?? 1e-9];
  let here = svmEquations(problem, start);
  for (let round = 0; round < 14 && here.misses.every(Number.isFinite); round++) {
    const { unknowns, misses } = here;
    if (misses.every((miss) => Math.abs(miss) < tolerance)) return here;
    const nudged = unknowns.map((x, j) => svmEquations(problem, unknowns.with(j, x + nudge)));
    const step = solveLinear(
      misses.map((miss, i) => [...nudged.map((each) => (each.misses[i] - miss) / nudge), miss]),
    );
    const brake = Math.max(1, ...step.map(Math.abs));
    const next = unknowns.map((x, j) => x - step[j] / brake);
    here = svmEquations(problem, next);
  }
}

/**
 * Follows the root up from so small a sample that every point is a support vector.
 * @param {BlockProblem} problem
 */
function svmRootFromFewerPoints(problem) {
  const total = dot(problem.counts, problem.variances);
  let n = Math.min(problem.n, (0.01 * total) / problem.variances[0]);
  const kept = keptShares(problem, total / n);
  const start = [kept.first, Math.sqrt(kept.squares / n), total / n];
  if (problem.budget) start.push(1 / problem.budget);
  let found = svmRootNear({ ...problem, n }, start.map(Math.log));
  for (let stride = 1; found && n < problem.n;) {
    if (stride < 1e-5) return undefined;
    const more = Math.min(n * Math.exp(stride), problem.n);
    const next = svmRootNear({ ...problem, n: more }, found.unknowns);
    if (next) [n, found, stride] = [more, next, Math.min(2 * stride, 1)];
    else stride = Math.log(more / n) / 3;
  }
  return found;
}

/**
 * With no budget, the problem must be above the threshold of separability.
 * @param {BlockProblem} problem
 * @param {{unknowns: number[]}} [near] The answer to a like problem, which shortens the search.
 */
function svmByFormula(problem, near) {
  const found = (near && svmRootNear(problem, near.unknowns)) ?? svmRootFromFewerPoints(problem);
  if (found) return found;
  throw new NoAnswer(
    "So close to the threshold of separability, the weights are too long to compute. Raise d.",
  );
}

/**
 * The chance of a wrong sign, against the clean label, once an adversary has moved the score.
 * @param {Score} score
 * @param {number} reach
 */
function signRisk(score, reach = 0) {
  if (!reach) return Math.atan2(score.contamination, score.survival) / Math.PI;
  return Math.min(shortfalls(score, 0, reach).below, 1);
}
