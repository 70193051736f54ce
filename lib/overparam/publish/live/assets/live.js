// Adds the parameter form to a served page, and follows the runs: first output by output, and then
// by reloading the finished page.

import { Form, element } from "./form.js";
import { place, returnTo } from "./place.js";
import { Preview } from "./preview.js";

const API = "/_overparam/";
const KEPT = `overparam:${location.pathname}`;
const QUIET = 1000; // milliseconds after a key or a drag, before the page may be reloaded
const chapter = location.pathname.match(/^\/book\/(\w+)\.html$/)?.[1] ?? "";
const edition = document.querySelector("meta[name=overparam-edition]").content;

const status = element("p", { className: "live-status", role: "status" });
const bar = element("progress", { max: 1, hidden: true, ariaLabel: "Progress of the run" });
const failure = element("div", { className: "live-failure", hidden: true, tabIndex: 0 });
const dock = element("aside", { className: "live-dock mathjax_ignore", ariaLabel: "Rerun" });
const preview = new Preview();
let form = null;
let own = null; // the run that this tab asked for, with the texts that it sent
let waiting = null; // the texts of a request that waits for its turn
let answered = null; // the last run whose end was explained
let arriving = null; // the edition for which the page is being reloaded
let touched = -Infinity;

function post(action, content) {
  return fetch(API + action, { method: "POST", body: JSON.stringify(content) }).catch(() => null);
}

async function send() {
  const texts = waiting;
  const response = await post("rerun", { chapter, values: form.edited(texts) });
  if (response?.status === 409) return;
  if (waiting === texts) waiting = null;
  if (!response?.ok) return;
  own = { id: (await response.json()).id, texts };
  form.explain({});
  preview.begin(own.id);
}

function cancel() {
  if (waiting) waiting = null;
  else post("cancel", {});
}

function wording(run, beside, broken) {
  if (run.status === "running") {
    const parts = [run.message || "Starting."];
    if (preview.run) parts.push("What is pale or struck out is still old.");
    if (waiting) parts.push("Your rerun is next.");
    return parts.join(" ");
  }
  if (beside) return "A value was refused. The page is as it was.";
  if (broken) return "It did not run. The page is as it was.";
  const ours = !run.chapter || run.chapter === chapter;
  return run.status === "cancelled" && ours ? "Cancelled. The page is as it was." : "";
}

function explain(run, beside, broken) {
  if (beside) form.explain(run.fields);
  if (!broken) return;
  failure.replaceChildren(element("pre", {}, run.message));
  if (run.about && run.about !== chapter) {
    const link = { href: `/book/${encodeURIComponent(run.about)}.html` };
    failure.append(element("a", link, `Change it on the page of ${run.about}.`));
  }
}

function show(run) {
  const running = run.status === "running";
  const concerned = !run.chapter || run.chapter === chapter;
  // A value that is stored for this chapter can stop the run of another.
  const mine = run.about === chapter && (run.id === own?.id || run.chapter !== chapter);
  const refused = run.status === "refused";
  const beside = refused && mine && Boolean(form) && !("" in run.fields);
  const elsewhere = refused && !beside && (mine || (concerned && run.about !== chapter));
  const broken = (run.status === "failed" && concerned) || elsewhere;
  const text = wording(run, beside, broken);
  if (status.textContent !== text) status.textContent = text;
  bar.hidden = !running;
  if (typeof run.share === "number") bar.value = run.share;
  else bar.removeAttribute("value");
  failure.hidden = !broken;
  dock.hidden = !form && !text;
  // A button that is really disabled would drop the keyboard's focus.
  if (form) form.cancel.ariaDisabled = String(!running);
  if (!running && answered !== run.id) {
    answered = run.id;
    explain(run, beside, broken);
  }
}

async function state() {
  const query = new URLSearchParams({ chapter, run: preview.run ?? "", after: preview.count });
  const response = await fetch(`${API}state?${query}`);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

async function follow() {
  let pause = 100;
  try {
    const now = await state();
    if (now.edition !== edition) {
      preview.begin(now.edition);
      arriving = now.edition;
      if (performance.now() > touched + QUIET) {
        history.scrollRestoration = "manual";
        return location.reload();
      }
    } else {
      const running = now.run.status === "running";
      if (running && now.outputs) {
        preview.begin(now.run.id);
        await preview.show(now.outputs, now.form.layout);
      } else preview.end();
      if (waiting && !running) await send();
      else show(now.run);
    }
  } catch {
    if (!arriving) preview.end();
    status.textContent = "The server has stopped. Start it again, and open the address it prints.";
    dock.hidden = false;
    bar.hidden = true;
    pause = 1000;
  }
  setTimeout(follow, pause);
}

/** As the page is left, so that the last key counts. What the new page shows is no draft. */
function keep() {
  const sent = own?.id === arriving ? own.texts : {};
  const drafts = form?.rows.filter((row) => row.input.value !== (sent[row.name] ?? row.value));
  const active = document.activeElement;
  const kept = {
    drafts: Object.fromEntries(drafts?.map((row) => [row.name, row.input.value]) ?? []),
    ...(arriving && { place: place(), open: form?.panel.open, waiting }),
    ...(arriving && { focus: active.id, caret: active.selectionStart }),
  };
  sessionStorage.setItem(KEPT, JSON.stringify(kept));
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(KEPT));
  sessionStorage.removeItem(KEPT);
  if (form) form.panel.open = Boolean(kept?.open);
  form?.fill(kept?.drafts ?? {});
  if (!kept?.place) return;
  waiting = form && kept.waiting;
  const active = kept.focus && document.getElementById(kept.focus);
  if (active) active.focus({ preventScroll: true });
  if (active && kept.caret) active.setSelectionRange?.(kept.caret, kept.caret);
  returnTo(kept.place);
}

const address = new URL(location);
address.searchParams.delete("token"); // the cookie has it now
history.replaceState(null, "", address);

const first = await state();
form = first.form && new Form(first.form, { rerun: (texts) => (waiting = texts), cancel });
dock.append(...(form ? [form.panel] : []), bar, status, failure);
document.querySelector("main").prepend(dock);
const opener = element("button", { className: "live-open" }, "Change the parameters and rerun");
opener.onclick = () => {
  form.open(true);
  form.rows[0].input.focus({ preventScroll: true });
};
if (form) document.querySelector(".how-to-rerun")?.replaceChildren(opener);
addEventListener("pagehide", keep);
for (const kind of ["input", "keydown", "pointerdown", "pointermove"]) {
  addEventListener(kind, (event) => event.buttons === 0 || (touched = performance.now()), true);
}
restore();
show(first.run);
follow();
