// The margin that a new point gets, `omega = SU u + CN h`, and how far it falls short of a level.
// Here u is a normal number's size, negated if the label is flipped, so omega is skew-normal.
/// <reference path="basics.js" />

/** @typedef {{survival: number, contamination: number}} Score */

const MEAN_SIZE = Math.sqrt(2 / Math.PI); // of a standard normal number
const NO_TAIL = 9; // standard deviations, past which a tail is lost in rounding

/** @param {number} z */
function normalDensity(z) {
  return (MEAN_SIZE / 2) * Math.exp((-z * z) / 2);
}

/** @param {number} z */
function normalBelow(z) {
  if (!(Math.abs(z) < NO_TAIL)) return z > 0 ? 1 : 0;
  let sum = 0;
  for (let term = z, odd = 3; sum + term !== sum; odd += 2) {
    sum += term;
    term *= (z * z) / odd;
  }
  return 0.5 + sum * normalDensity(z);
}

/**
 * Owen's T function, by his series.
 * @param {number} z
 * @param {number} slope At least 0.
 * @returns {number}
 */
function owensT(z, slope) {
  if (!(Math.abs(z) < NO_TAIL)) return 0;
  if (slope > 1) {
    const [near, far] = [normalBelow(z), normalBelow(slope * z)];
    return (near + far) / 2 - near * far - owensT(slope * z, 1 / slope);
  }
  let sum = Math.atan(slope);
  let poisson = Math.exp((-z * z) / 2);
  for (let j = 0, tail = 1, power = slope; poisson > 1e-18; j++) {
    tail -= poisson;
    sum -= (tail * power) / (2 * j + 1);
    poisson *= (z * z) / (2 * j + 2);
    power *= -slope * slope;
  }
  return sum / (2 * Math.PI);
}

/**
 * @param {Score} score
 * @param {number} labelNoise
 * @param {number} margin
 */
function marginDensity({ survival, contamination }, labelNoise, margin) {
  const size = Math.hypot(survival, contamination);
  const lean = normalBelow((survival * margin) / (contamination * size));
  return (2 * normalDensity(margin / size) * (labelNoise + (1 - 2 * labelNoise) * lean)) / size;
}

/**
 * For the shortfall `e = max(0, level - omega)`: the chance that it is positive, and the means of
 * e and e². `atBoundary` is the mean of e given u = 0.
 * @param {Score} score
 * @param {number} labelNoise
 * @param {number} level
 */
function shortfalls(score, labelNoise, level) {
  const { survival, contamination } = score;
  const variance = survival ** 2 + contamination ** 2;
  const [z, edge] = [level / Math.sqrt(variance), level / contamination];
  const trust = 1 - 2 * labelNoise;
  const below = normalBelow(z) - 2 * trust * owensT(z, survival / contamination);
  const [centre, underEdge] = [trust * MEAN_SIZE * survival, normalBelow(edge)];
  const atBoundary = level * underEdge + contamination * normalDensity(edge);
  const mean =
    level * below + variance * marginDensity(score, labelNoise, level) - centre * underEdge;
  const square = level * mean + variance * below - centre * atBoundary;
  return { below, mean, square, atBoundary };
}

/**
 * The d / n above which a large sample is separable, as `separability_threshold`.
 * @param {number} labelNoise
 */
function separabilityThreshold(labelNoise) {
  if (!labelNoise) return 0;
  /** @type {(tilt: number) => number} */
  const meanSquare = (tilt) =>
    shortfalls({ survival: Math.sinh(tilt), contamination: 1 }, labelNoise, 0).square;
  let [low, high] = [0, 9];
  while (high - low > 1e-6) {
    const third = (high - low) / 3;
    if (meanSquare(low + third) < meanSquare(high - third)) high -= third;
    else low += third;
  }
  return meanSquare(low);
}
