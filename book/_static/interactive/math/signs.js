// Every sign change of a Fourier series on [-1, 1], and the risks that follow from them.
/// <reference path="basics.js" />

/** @typedef {[start: number, stop: number]} Stretch */
/** @typedef {{roots: number[], firstSign: number}} SignPattern */

// With 8 samples for the shortest wave, the polynomial through 16 of them is right to 4e-8.
const SAMPLES_A_WAVE = 8;
const STENCIL = Float64Array.from({ length: 16 }, (_, k) => {
  let binomial = 1;
  for (let j = 1; j <= k; j++) binomial *= (16 - j) / j;
  return k % 2 ? -binomial : binomial;
});

/**
 * The inverse discrete Fourier transform, in place and unscaled, by Cooley and Tukey's method.
 * @param {Float64Array} re Its length is a power of two.
 * @param {Float64Array} im
 */
function inverseFourier(re, im) {
  const size = re.length;
  for (let i = 1, j = 0; i < size; i++) {
    let bit = size >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) [re[i], re[j], im[i], im[j]] = [re[j], re[i], im[j], im[i]];
  }
  const cosines = new Float64Array(size / 2);
  const sines = new Float64Array(size / 2);
  for (let half = 1; half < size; half *= 2) {
    for (let k = 0; k < half; k++) {
      cosines[k] = Math.cos((Math.PI * k) / half);
      sines[k] = Math.sin((Math.PI * k) / half);
    }
    for (let start = 0; start < size; start += 2 * half) {
      for (let k = 0, a = start, b = start + half; k < half; k++, a++, b++) {
        const turnedRe = re[b] * cosines[k] - im[b] * sines[k];
        const turnedIm = re[b] * sines[k] + im[b] * cosines[k];
        re[b] = re[a] - turnedRe;
        im[b] = im[a] - turnedIm;
        re[a] += turnedRe;
        im[a] += turnedIm;
      }
    }
  }
}

/** A combination of 1, √2 sin πx, √2 cos πx, √2 sin 2πx and so on, sampled on a fine grid. */
class SampledSeries {
  /** @param {Float64Array} coefficients */
  constructor(coefficients) {
    const waves = coefficients.length >> 1;
    const size = 2 ** Math.ceil(Math.log2(Math.max(1024, SAMPLES_A_WAVE * (waves + 1))));
    const re = new Float64Array(size);
    const im = new Float64Array(size);
    re[0] = coefficients[0];
    for (let l = 1; l <= waves; l++) {
      // The samples lie at the middles of equal cells, since an odd function is 0 at their edges.
      const scale = l % 2 ? -Math.SQRT2 : Math.SQRT2;
      const sine = scale * coefficients[2 * l - 1];
      const cosine = 2 * l < coefficients.length ? scale * coefficients[2 * l] : 0;
      const shift = (Math.PI * l) / size;
      re[l] = cosine * Math.cos(shift) + sine * Math.sin(shift);
      im[l] = cosine * Math.sin(shift) - sine * Math.cos(shift);
    }
    inverseFourier(re, im);
    this.samples = re;
    /** A value below this has no sign. */
    this.rounding = 1e-14 * sumOf(coefficients.map(Math.abs));
  }

  /** @param {number} index */
  inputOf(index) {
    return (2 * index + 1) / this.samples.length - 1;
  }

  /**
   * The value at any input, by barycentric interpolation.
   * @param {number} x
   */
  at(x) {
    const size = this.samples.length;
    const place = ((x + 1) * size - 1) / 2;
    const first = Math.floor(place) - STENCIL.length / 2 + 1;
    if (Number.isInteger(place)) return this.samples[place & (size - 1)];
    let above = 0;
    let below = 0;
    for (let k = 0; k < STENCIL.length; k++) {
      const weight = STENCIL[k] / (place - first - k);
      above += weight * this.samples[(first + k) & (size - 1)];
      below += weight;
    }
    return above / below;
  }
}

/**
 * @param {SampledSeries} f
 * @returns {SignPattern}
 */
function signPattern(f) {
  // An odd function is 0 at both ends, and the sign just inside them decides a whole share ε.
  const end = 1 - 1e-7;
  const inputs = new Float64Array(f.samples.length + 2);
  const values = new Float64Array(inputs.length);
  let count = 0;
  for (let i = -1; i <= f.samples.length; i++) {
    inputs[count] = Math.min(Math.max(f.inputOf(i), -end), end);
    values[count] = Math.abs(inputs[count]) === end ? f.at(inputs[count]) : f.samples[i];
    if (Math.abs(values[count]) > f.rounding) count++;
  }
  const roots = [];
  for (let i = 1; i < count; i++) {
    const sign = Math.sign(values[i]);
    const before = sign * values[i - 1];
    const here = sign * values[i];
    const after = i + 1 < count ? sign * values[i + 1] : 0;
    const bend = before - 2 * here + after;
    if (before < 0) {
      roots.push(rootBetween(f, inputs[i - 1], inputs[i]));
    } else if (here < before && here <= after && here < bend / 2) {
      // A trough may cross zero and come back between the samples.
      const bottom = lowestBetween(f, sign, inputs[i - 1], inputs[i + 1]);
      if (sign * f.at(bottom) < -1e-6 * bend - f.rounding) {
        roots.push(rootBetween(f, inputs[i - 1], bottom), rootBetween(f, bottom, inputs[i + 1]));
      }
    }
  }
  return { roots, firstSign: values[0] < 0 ? -1 : 1 };
}

/**
 * @param {SampledSeries} f
 * @param {number} left
 * @param {number} right
 */
function rootBetween(f, left, right) {
  let atLeft = f.at(left);
  let atRight = f.at(right);
  for (let halving = 0; halving < 10; halving++) {
    const middle = (left + right) / 2;
    const value = f.at(middle);
    if (value * atLeft > 0) [left, atLeft] = [middle, value];
    else [right, atRight] = [middle, value];
  }
  return left + ((right - left) * atLeft) / (atLeft - atRight);
}

/**
 * Where `sign * f` is least, by golden-section search.
 * @param {SampledSeries} f
 * @param {number} sign
 * @param {number} left
 * @param {number} right
 */
function lowestBetween(f, sign, left, right) {
  const share = (3 - Math.sqrt(5)) / 2;
  let best = left + share * (right - left);
  let least = sign * f.at(best);
  for (let step = 0; step < 20; step++) {
    const trial = left + right - best;
    const value = sign * f.at(trial);
    const loser = value < least ? best : trial;
    if (value < least) [best, least] = [trial, value];
    if (loser < best) left = loser;
    else right = loser;
  }
  return best;
}

/**
 * The inputs that a move of less than `epsilon` gets labelled otherwise than by their sign.
 * @param {SignPattern} pattern
 * @param {number} epsilon
 */
function attackable({ roots, firstSign }, epsilon) {
  const cuts = [-1, ...roots, 1];
  /** @type {Stretch[]} */
  const found = [];
  for (const [low, high, wrongSign] of [
    [-1, 0, 1],
    [0, 1, -1],
  ]) {
    for (let i = wrongSign === firstSign ? 0 : 1; i + 1 < cuts.length; i += 2) {
      const start = Math.max(cuts[i] - epsilon, low);
      const stop = Math.min(cuts[i + 1] + epsilon, high);
      if (stop - start < 1e-12) continue;
      const last = found.at(-1);
      if (last && start <= last[1]) last[1] = stop;
      else found.push([start, stop]);
    }
  }
  return found;
}

/**
 * The chance that a uniform input lies in one of them.
 * @param {Stretch[]} stretches
 */
function chanceOf(stretches) {
  return sumOf(stretches.map(([start, stop]) => stop - start)) / 2;
}
