// Three learners on a bi-level ensemble, under an attack within a Euclidean ball, by formula.
/// <reference path="svm-equations.js" />

/** @typedef {{rho: number, label_noise: number, eta: number}} FragileState */
/** @typedef {"least_squares" | "svm" | "robust_svm"} Learner */

const FRAGILE_SIZES = { n: 400, d: 400 ** 3, s: Math.round(400 ** 0.25) };

/**
 * The variances are in units of the true feature's, so that the attack's radius is `eta`.
 * @param {number} rho n times a favoured variance, over the sum of the weak ones.
 * @param {number} labelNoise
 * @param {Record<"svm" | "robust_svm", {unknowns: number[]}>} [near] The fits at a like `rho`.
 * @param {number} [tolerance]
 */
function fragileFits(rho, labelNoise, near, tolerance) {
  const { n, d, s } = FRAGILE_SIZES;
  const variances = [1, n / (rho * (d - s))];
  const problem = { variances, counts: [s, d - s], n, labelNoise, budget: 0, tolerance };
  return {
    least_squares: leastSquaresByFormula(problem),
    svm: svmByFormula(problem, near?.svm),
    robust_svm: svmByFormula({ ...problem, budget: 0.5 }, near?.robust_svm),
  };
}

/**
 * `alignment` is the cosine between the weights and the true ones.
 * @param {FormulaFit} fit
 * @param {number} eta
 */
function fragileMeasures(fit, eta) {
  return {
    classification_risk: signRisk(fit),
    adversarial_risk: signRisk(fit, eta * fit.norm),
    alignment: fit.survival / fit.norm,
  };
}

/**
 * Each learner's measures, under names like `svm_adversarial_risk`.
 * @param {FragileState} state
 * @returns {Record<string, number>}
 */
function solveFragile({ rho, label_noise, eta }) {
  const named = Object.entries(fragileFits(rho, label_noise)).flatMap(([learner, fit]) =>
    Object.entries(fragileMeasures(fit, eta)).map(([name, value]) => [`${learner}_${name}`, value]),
  );
  return Object.fromEntries(named);
}
