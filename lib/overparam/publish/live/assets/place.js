// The banner, the form and new figures move everything, so the reader's place is kept relative to
// a landmark.

const LANDMARKS = "article :is(section, figure, table, .claim)[id]";
const top = (node) => node.getBoundingClientRect().top;
// Counted from the end, since a rerun may add a cell of parameters at the start.
const folds = () => [...document.querySelectorAll("article details")].reverse();

export function place() {
  const shown = [...document.querySelectorAll(LANDMARKS)].filter((node) => node.offsetHeight);
  const nearest = shown.sort((a, b) => Math.abs(top(a)) - Math.abs(top(b)))[0];
  return {
    landmark: scrollY && nearest?.id,
    offset: nearest && top(nearest),
    open: folds().flatMap((fold, index) => (fold.open ? [index] : [])),
  };
}

function scrollTo({ landmark, offset }) {
  const node = landmark && document.getElementById(landmark);
  if (node) scrollBy({ top: top(node) - offset, behavior: "instant" });
}

export function keepingPlace(change) {
  const before = place();
  change();
  scrollTo(before);
}

/** After a reload, and again once pictures and formulas have their sizes. */
export async function returnTo(before) {
  history.scrollRestoration = "manual";
  for (const [index, fold] of folds().entries()) fold.open ||= before.open.includes(index);
  scrollTo(before);
  if (document.readyState !== "complete") await new Promise((go) => addEventListener("load", go));
  await window.MathJax?.startup?.promise;
  scrollTo(before);
  // Just after `load`, a browser that is free to do so goes back to the old page's offset.
  setTimeout(() => (history.scrollRestoration = "auto"), 500);
}
