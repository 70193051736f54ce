// Small repairs to every page.
const siteRoot = new URL("..", document.currentScript.src);

// Called by the scripts under _downloads.
function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// On disk a browser ignores `download`, and would show these files as raw text.
function downloadFromDisk(event) {
  const link = event.target.closest('a[download]:is([href$=".ipynb"], [href$=".json"])');
  if (!link || location.protocol !== "file:") return;
  event.preventDefault();
  const src = new URL(`_downloads/${link.pathname.split("/").slice(-2).join("/")}.js`, siteRoot);
  document.head.append(Object.assign(document.createElement("script"), { src }));
}

// Whatever is wider than the page scrolls, shows a fading edge, and takes the keyboard.
function markWhatScrolls() {
  const boxes = ".math, .pst-scrollable-table-container, .highlight > pre";
  for (const box of document.querySelectorAll(`article :is(${boxes})`)) {
    const inline = box.matches("span.math");
    const wide = inline
      ? box.firstElementChild?.offsetWidth > box.parentElement.closest(":not(span, em, strong, a)").clientWidth
      : box.scrollWidth > box.clientWidth + 2;
    box.classList.toggle("scrolls", wide);
    if (!wide) continue;
    box.tabIndex = 0;
    box.onscroll = () => box.classList.toggle("more", box.scrollLeft + box.clientWidth < box.scrollWidth - 2);
    box.onscroll();
  }
}

// Not every browser unfolds what a link leads to.
function unfoldTarget() {
  const target = document.querySelector("details:not([open]) :target");
  if (!target) return;
  target.closest("details").open = true;
  target.scrollIntoView();
}

addEventListener("hashchange", unfoldTarget);
addEventListener("load", unfoldTarget);
document.addEventListener("click", downloadFromDisk);
document.addEventListener("DOMContentLoaded", () => {
  // A solution's whole title folds it, and a link within the title would confuse that.
  for (const link of document.querySelectorAll(".solution > .admonition-title a")) {
    link.replaceWith(...link.childNodes);
  }
  // A line must not start with the full stop that ends a formula.
  for (const formula of document.querySelectorAll("article span.math")) {
    if (formula.nextSibling?.nodeType === Node.TEXT_NODE && /^[.,;:)]/.test(formula.nextSibling.data)) {
      const mark = formula.nextSibling;
      mark.splitText(1);
      const both = Object.assign(document.createElement("span"), { className: "unbroken" });
      formula.replaceWith(both);
      both.append(formula, mark);
    }
  }
  const article = document.querySelector("article");
  if (article) new ResizeObserver(() => requestAnimationFrame(markWhatScrolls)).observe(article);
});
addEventListener("load", () => window.MathJax?.startup?.promise?.then(markWhatScrolls));
