// The minimum-norm interpolator on Fourier features of a regular grid, as `fourier_interpolator`.
/// <reference path="signs.js" />

/** @typedef {{n: number, d: number, m: number, taper: boolean, flipped: number[]}} SpikesModel */

/**
 * The middles of n equal parts of [-1, 1], labelled by their signs unless flipped.
 * @param {number} n
 * @param {number[]} flipped
 */
function gridSample(n, flipped) {
  const inputs = Array.from({ length: n }, (_, i) => (2 * i + 1 - n) / n);
  const labels = inputs.map((x, i) => (x < 0 === flipped.includes(i) ? 1 : -1));
  return { inputs, labels };
}

/**
 * The coefficients of the unscaled features. Waves that agree on the grid, up to a factor, are
 * aliases, and share the work of fitting the labels in proportion to their variances.
 * @param {SpikesModel} model
 */
function fourierInterpolator({ n, d, m, taper, flipped }) {
  if (d < n) {
    throw new NoAnswer(`${d} features are too few to fit any ${n} labels. Raise d, or lower n.`);
  }
  const { inputs, labels } = gridSample(n, flipped);
  // On the grid the features repeat after 4n, and the constant is a cosine without its √2.
  const period = Array.from({ length: Math.min(4 * n, d) }, (_, k) => {
    const frequency = (k + 1) >> 1;
    const wave = k % 2 ? Math.sin : Math.cos;
    const values = inputs.map((x) => Math.SQRT2 * wave(Math.PI * frequency * x));
    const family = 2 * Math.min(frequency % n, n - (frequency % n)) + (k % 2);
    return { family, square: dot(values, values), product: dot(values, labels) };
  });
  const variances = new Float64Array(d);
  const totals = new Float64Array(n + 2);
  for (let k = 0; k < d; k++) {
    const fade = taper ? 1 - ((k + 1) >> 1) / ((d >> 1) + 1) : 1;
    variances[k] = k ? fade * (k + 1) ** -m : 1 / 2;
    const { family, square } = period[k % period.length];
    totals[family] += variances[k] * square;
  }
  const coefficients = variances.map((variance, k) => {
    const { family, square, product } = period[k % period.length];
    return square < 0.5 ? 0 : (variance * product) / totals[family]; // some waves vanish there
  });
  coefficients[0] *= Math.SQRT2;
  return coefficients;
}

/**
 * @param {SpikesModel & {epsilon: number}} state
 */
function solveSpikes(state) {
  const score = new SampledSeries(fourierInterpolator(state));
  const pattern = signPattern(score);
  const misclassified = attackable(pattern, 0);
  const exposed = attackable(pattern, state.epsilon);
  return {
    score,
    misclassified,
    exposed,
    classification_risk: chanceOf(misclassified),
    adversarial_risk: chanceOf(exposed),
  };
}
