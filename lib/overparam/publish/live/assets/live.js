// Adds the parameter form to a served page, and reloads the page when the site changes.
// Whatever comes from the server or the reader is set as text, and never as markup.

const API = "/_overparam/";
const PLACE = `overparam:${location.pathname}`;
const chapter = location.pathname.match(/^\/book\/(\w+)\.html$/)?.[1] ?? "";
const edition = document.querySelector("meta[name=overparam-edition]").content;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const status = element("p", { className: "live-status", role: "status" });
const bar = element("progress", { max: 1, hidden: true, ariaLabel: "Progress of the run" });
const failure = element("pre", { className: "live-failure", hidden: true, tabIndex: 0 });
const dock = element("aside", { className: "live mathjax_ignore", ariaLabel: "Rerun" });
let form = null;
let ownRun = null; // the run that this tab asked for
let answered = null; // the last run whose refusal was shown

function makeForm({ fields, command, changed }) {
  const rows = fields.map((field) => {
    const id = `live-${field.name}`;
    const input = element("input", { id, value: field.value, autocomplete: "off" });
    const error = element("p", { id: `${id}-error`, className: "live-error" });
    const help = element("p", { id: `${id}-help` }, `${field.meaning}; takes ${field.takes}`);
    input.spellcheck = false;
    input.setAttribute("aria-describedby", `${error.id} ${help.id}`);
    const label = element("label", { htmlFor: id }, field.name);
    const row = element("div", { className: "live-field" }, label, input, error, help);
    return { ...field, input, error, row };
  });
  const preset = rows.filter((row) => row.quick !== null);
  const quick = element("input", { type: "checkbox", role: "switch" });
  const showQuick = () => (quick.checked = preset.every((row) => row.input.value === row.quick));
  quick.onchange = () => {
    for (const row of preset) row.input.value = quick.checked ? row.quick : row.default;
  };
  for (const row of preset) row.input.oninput = showQuick;
  showQuick();

  async function rerun() {
    const edited = rows.filter((row) => row.input.value !== row.default);
    const values = Object.fromEntries(edited.map((row) => [row.name, row.input.value]));
    if (buttons.rerun.ariaDisabled === "true") return;
    explain({});
    setBusy(true);
    const response = await post("rerun", { chapter, values });
    if (response?.ok) ownRun = (await response.json()).id;
  }

  function explain(refusals) {
    for (const row of rows) {
      row.error.textContent = Object.hasOwn(refusals, row.name) ? refusals[row.name] : "";
      row.input.ariaInvalid = String(Boolean(row.error.textContent));
    }
    rows.find((row) => row.error.textContent)?.input.focus();
  }

  function reset() {
    if (buttons.reset.ariaDisabled === "true") return;
    for (const row of rows) row.input.value = row.default;
    showQuick();
    rerun();
  }

  // A button that is really disabled would drop the keyboard's focus.
  function setBusy(busy) {
    buttons.rerun.ariaDisabled = buttons.reset.ariaDisabled = String(busy);
    buttons.cancel.ariaDisabled = String(!busy);
  }

  const buttons = {
    rerun: element("button", { id: "live-rerun", type: "submit" }, "Rerun"),
    cancel: element("button", { type: "button", onclick: () => post("cancel", {}) }, "Cancel"),
    reset: element("button", { id: "live-reset", type: "button", onclick: reset }, "Reset"),
  };
  const body = element(
    "form",
    {},
    element("div", { className: "live-fields" }, outcome(changed, command), ...rows.map((r) => r.row)),
    element(
      "div",
      { className: "live-actions" },
      ...Object.values(buttons),
      element("label", {}, quick, " Quick"),
    ),
  );
  body.onsubmit = (event) => {
    event.preventDefault();
    rerun();
  };
  const summary = element("summary", {}, "Change the parameters");
  const panel = element("details", {}, summary, body);
  panel.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    summary.focus();
    panel.open = false;
  };
  return { panel, rows, explain, setBusy, showQuick };
}

function outcome(changed, command) {
  const said = element("div", { className: "live-outcome" });
  if (changed) {
    const items = changed.map(({ id, source, was, now }) =>
      element("li", {}, element("a", { href: `#claim-${id}` }, id), ` (${source}): ${was} → ${now}`),
    );
    said.append(element("p", {}, items.length ? "Verdicts that changed:" : "No verdict changed."));
    if (items.length) said.append(element("ul", {}, ...items));
  }
  said.append(element("p", {}, "To repeat this page: ", element("code", {}, command)));
  return said;
}

function post(action, content) {
  return fetch(API + action, { method: "POST", body: JSON.stringify(content) }).catch(() => null);
}

function show(run) {
  const running = run.status === "running";
  const refused = run.status === "refused" && (run.id === ownRun || !run.chapter);
  const beside = refused && run.id === ownRun && !("" in run.fields);
  const ours = !run.chapter || run.chapter === chapter;
  const broken = (run.status === "failed" && ours) || (refused && !beside);
  let text = "";
  if (running) text = run.message || "Starting.";
  else if (broken) text = "It did not run. The page is as it was.";
  else if (beside) text = "A value was refused. The page is as it was.";
  else if (run.status === "cancelled" && ours) text = "Cancelled. The page is as it was.";
  if (status.textContent !== text) status.textContent = text;
  bar.hidden = !running;
  if (typeof run.share === "number") bar.value = run.share;
  else bar.removeAttribute("value");
  failure.hidden = !broken;
  if (broken && failure.textContent !== run.message) failure.textContent = run.message;
  dock.hidden = !form && !text;
  form?.setBusy(running);
  if (beside && answered !== run.id) {
    answered = run.id;
    form.explain(run.fields);
  }
}

// The banner and new figures move everything, so the place is kept relative to a landmark.
const LANDMARKS = "article :is(section, figure, table, .claim)[id]";
const top = (node) => node.getBoundingClientRect().top;

function reloadInPlace(run) {
  const shown = [...document.querySelectorAll(LANDMARKS)].filter((node) => node.offsetHeight);
  const nearest = shown.sort((a, b) => Math.abs(top(a)) - Math.abs(top(b)))[0];
  const drafts = form?.rows.filter((row) => row.input.value !== row.value && run !== ownRun);
  const place = {
    landmark: scrollY && nearest?.id,
    offset: nearest && top(nearest),
    open: form?.panel.open,
    focus: document.activeElement.id,
    drafts: drafts?.map((row) => [row.name, row.input.value]),
  };
  sessionStorage.setItem(PLACE, JSON.stringify(place));
  history.scrollRestoration = "manual";
  location.reload();
}

async function returnToPlace() {
  const place = JSON.parse(sessionStorage.getItem(PLACE));
  sessionStorage.removeItem(PLACE);
  if (!place) return;
  if (form) {
    const drafts = new Map(place.drafts);
    for (const row of form.rows) row.input.value = drafts.get(row.name) ?? row.value;
    form.showQuick();
    form.panel.open = place.open;
  }
  if (place.focus) document.getElementById(place.focus)?.focus({ preventScroll: true });
  const scroll = () => {
    const landmark = place.landmark && document.getElementById(place.landmark);
    if (landmark) scrollBy({ top: top(landmark) - place.offset, behavior: "instant" });
  };
  scroll();
  if (document.readyState !== "complete") await new Promise((go) => addEventListener("load", go));
  await window.MathJax?.startup?.promise;
  scroll();
  history.scrollRestoration = "auto";
}

async function state() {
  const response = await fetch(`${API}state?chapter=${chapter}`);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

async function follow() {
  try {
    const now = await state();
    if (now.edition !== edition) return reloadInPlace(now.edition);
    show(now.run);
  } catch {
    status.textContent = "The server has stopped. Start it again, and open the address it prints.";
    dock.hidden = false;
    bar.hidden = true;
  }
  setTimeout(follow, 250);
}

const address = new URL(location);
address.searchParams.delete("token"); // the cookie has it now
history.replaceState(null, "", address);

const first = await state();
form = first.form && makeForm(first.form);
dock.append(...(form ? [form.panel] : []), bar, status, failure);
document.querySelector("main").prepend(dock);
const opener = element("button", { className: "live-open" }, "Change the parameters and rerun");
opener.onclick = () => {
  form.panel.open = true;
  form.rows[0].input.focus({ preventScroll: true });
};
document.querySelector(".how-to-rerun")?.replaceChildren(opener);
show(first.run);
returnToPlace();
follow();
