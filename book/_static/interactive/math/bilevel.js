// The two risks of Theorem 1 at a finite n, as `approximate_risks`.
/// <reference path="shrinkage.js" />

/** @typedef {{n: number, p: number, q: number, r: number, label_noise: number}} RegimesState */

/**
 * The values of q past which regression fails, classification fails, and no feature is favoured.
 * @param {number} p
 * @param {number} r
 */
function regimeEnds(p, r) {
  return [1 - r, 1 - r + (p - 1) / 2, p - r];
}

/** @param {RegimesState} state */
function solveRegimes({ n, p, q, r, label_noise }) {
  if (q > p - r + 1e-12) {
    throw new NoAnswer(
      "Past q = p − r the favoured features would weigh less than the others. Lower q or r.",
    );
  }
  const [d, s] = [Math.round(n ** p), Math.round(n ** r)];
  if (d <= n) throw new NoAnswer("Here d = n, and the formulas need more features. Raise p or n.");
  const head = (n ** -q * d) / s;
  const tail = (-Math.expm1(-q * Math.log(n)) * d) / (d - s);
  const { cutoff, price } = shrinkage([head, tail], [s, d - s], n, 0);
  const [kept, lost] = [head / (head + cutoff), cutoff / (head + cutoff)];
  // The correlation of a training label with the true feature.
  const rho = Math.sqrt(2 / Math.PI) * (1 - 2 * label_noise);
  const labelsContamination = Math.sqrt((1 - rho ** 2 + (rho * lost) ** 2) * price);
  return {
    d,
    s,
    head,
    tail,
    // These two are of the interpolator of the real targets.
    survival: kept,
    contamination: lost * Math.sqrt(price),
    regression_risk: lost ** 2 * (1 + price),
    classification_risk: Math.atan2(labelsContamination, rho * kept) / Math.PI,
  };
}
