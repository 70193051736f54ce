// One seeded sample of standard normal features, and the products of its rows.

const MOST_FEATURES = 2000;

/** @type {Float64Array[]} */
const drawnRows = [];

/**
 * The standard normal features of training point i, and last its noise. They never change, so that
 * a larger d adds features to the same points. The stream is Park and Miller's, seeded by i.
 * @param {number} i
 */
function normalRow(i) {
  if (drawnRows[i]) return drawnRows[i];
  const prime = 2 ** 31 - 1;
  const uniform = new Float64Array(2 * MOST_FEATURES + 2);
  let state = 1 + Math.floor(((Math.SQRT2 * (i + 1) ** 2) % 1) * (prime - 1));
  for (let j = 0; j < uniform.length; j++) {
    state = 48271 * state - prime * Math.floor((48271 * state) / prime);
    uniform[j] = state / prime;
  }
  drawnRows[i] = new Float64Array(MOST_FEATURES + 1);
  for (let j = 0; j <= MOST_FEATURES; j++) {
    drawnRows[i][j] =
      Math.sqrt(-2 * Math.log(uniform[2 * j])) * Math.cos(2 * Math.PI * uniform[2 * j + 1]);
  }
  return drawnRows[i];
}

/**
 * a · c, a · d, b · c and b · d.
 * @param {Float64Array} a
 * @param {Float64Array} b
 * @param {Float64Array} c
 * @param {Float64Array} d
 */
function fourProducts(a, b, c, d) {
  let ac = 0,
    ad = 0,
    bc = 0,
    bd = 0;
  for (let k = 0; k < a.length; k++) {
    ac += a[k] * c[k];
    ad += a[k] * d[k];
    bc += b[k] * c[k];
    bd += b[k] * d[k];
  }
  return [ac, ad, bc, bd];
}
