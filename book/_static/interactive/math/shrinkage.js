// What ridge regression, or the interpolator, keeps of each feature, as `approximate_ridge`.
/// <reference path="basics.js" />

/**
 * A feature of variance v keeps the share `S = v / (v + cutoff)`, where the shares and
 * `penalty / cutoff` add up to n. `price` is the risk that a unit of unexplained variance adds.
 * @param {ArrayLike<number>} variances Positive.
 * @param {ArrayLike<number>} counts How many features have each variance.
 * @param {number} n
 * @param {number} penalty
 */
function shrinkage(variances, counts, n, penalty) {
  let [features, total] = [0, penalty];
  for (let j = 0; j < variances.length; j++) {
    features += counts[j];
    total += counts[j] * variances[j];
  }
  if (!penalty && features <= n) return { cutoff: 0, price: features / (n - features) };
  // The equation `cutoff (n - ΣS) = penalty` is convex, so Newton's method descends to its root.
  let cutoff = total / n;
  for (;;) {
    let [kept, used] = [0, 0];
    for (let j = 0; j < variances.length; j++) {
      const share = variances[j] / (variances[j] + cutoff);
      kept += counts[j] * share;
      used += counts[j] * share * share;
    }
    const next = (cutoff * (kept - used) + penalty) / (n - used);
    if (!(next < cutoff * (1 - 1e-13))) return { cutoff, price: used / (n - used) };
    cutoff = next;
  }
}
