/** A state for which the mathematics has no answer. The message tells the reader why. */
class NoAnswer extends Error {}

/**
 * `count` evenly spaced numbers, both ends included.
 * @param {number} first
 * @param {number} last
 * @param {number} count
 */
function evenlySpaced(first, last, count) {
  return Array.from({ length: count }, (_, i) => first + ((last - first) * i) / (count - 1));
}

/** @param {Iterable<number>} values */
function sumOf(values) {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/**
 * @param {ArrayLike<number>} a
 * @param {ArrayLike<number>} b At least as long as `a`.
 */
function dot(a, b) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/**
 * @typedef {object} Point A labelled point of the plane.
 * @property {number} x1
 * @property {number} x2
 * @property {number} label -1 or +1.
 */

/** @param {Point[]} points */
function requireBothClasses(points) {
  if (!points.some((point) => point.label > 0) || !points.some((point) => point.label < 0)) {
    throw new NoAnswer("There is nothing to separate until both classes have a point.");
  }
}
