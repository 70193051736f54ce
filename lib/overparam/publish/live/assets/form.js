// The form of a chapter's parameters. Whatever comes from the server or the reader is set as text.

import { keepingPlace } from "./place.js";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const withCode = (text) =>
  text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));

function makeRow(field) {
  const id = `live-${field.name}`;
  // A list wraps, so that all of it can be seen.
  const wraps = field.default.startsWith("[");
  const input = element(wraps ? "textarea" : "input", { id, autocomplete: "off" });
  const error = element("p", { id: `${id}-error`, className: "live-error" });
  const about = withCode(`${field.meaning}; takes ${field.takes}`);
  const help = element("p", { id: `${id}-help` }, ...about);
  input.spellcheck = false;
  input.value = field.value;
  input.setAttribute("aria-describedby", `${error.id} ${help.id}`);
  const label = element("label", { htmlFor: id }, field.name);
  const row = element("div", { className: "live-field" }, label, input, error, help);
  return { ...field, input, error, row };
}

function outcome(changed, command) {
  const said = element("div", { className: "live-outcome" });
  if (changed) {
    const items = changed.map(({ id, source, was, now }) => {
      const link = element("a", { href: `#claim-${id}` }, id);
      return element("li", {}, link, ` (${source}): ${was} → ${now}`);
    });
    said.append(element("p", {}, items.length ? "Verdicts that changed:" : "No verdict changed."));
    if (items.length) said.append(element("ul", {}, ...items));
  }
  said.append(element("p", {}, "To repeat this page: ", element("code", {}, command)));
  return said;
}

export class Form {
  /** `rerun` takes the texts of all fields, by name. */
  constructor({ fields, command, changed }, { rerun, cancel }) {
    this.rows = fields.map(makeRow);
    this.quick = element("input", { type: "checkbox", role: "switch" });
    this.presets = this.rows.filter((row) => row.quick !== null);
    this.quick.oninput = () => {
      const which = this.quick.checked ? "quick" : "default";
      for (const row of this.presets) row.input.value = row[which];
    };
    const reset = () => {
      this.fill(Object.fromEntries(this.rows.map((row) => [row.name, row.default])));
      rerun(this.texts());
    };
    this.cancel = element("button", { type: "button", onclick: cancel }, "Cancel");
    const actions = [
      element("button", { id: "live-rerun", type: "submit" }, "Rerun"),
      this.cancel,
      element("button", { id: "live-reset", type: "button", onclick: reset }, "Reset"),
      element("label", {}, this.quick, " Quick"),
    ];
    const rows = [outcome(changed, command), ...this.rows.map(({ row }) => row)];
    const body = element(
      "form",
      { oninput: () => this.fill({}) },
      element("div", { className: "live-fields" }, ...rows),
      element("div", { className: "live-actions" }, ...actions),
    );
    body.onsubmit = (event) => {
      event.preventDefault();
      rerun(this.texts());
    };
    const summary = element("summary", {}, "Change the parameters");
    this.panel = element("details", {}, summary, body);
    summary.onclick = (event) => {
      event.preventDefault();
      this.open(!this.panel.open);
    };
    this.panel.onkeydown = (event) => {
      if (event.key === "Enter" && event.target.matches("textarea")) body.onsubmit(event);
      if (event.key !== "Escape") return;
      summary.focus();
      this.open(false);
    };
  }

  /** The page makes room for the open form, and so its text moves. */
  open(open) {
    keepingPlace(() => (this.panel.open = open));
    this.fill({});
  }

  texts() {
    return Object.fromEntries(this.rows.map((row) => [row.name, row.input.value]));
  }

  /** The `texts` that are not the defaults. */
  edited(texts) {
    const rows = this.rows.filter((row) => (texts[row.name] ?? row.default) !== row.default);
    return Object.fromEntries(rows.map((row) => [row.name, texts[row.name]]));
  }

  fill(texts) {
    for (const { name, input } of this.rows) {
      if (Object.hasOwn(texts, name)) input.value = texts[name];
      if (!input.matches("textarea")) continue;
      input.style.height = "0";
      input.style.height = `${input.scrollHeight + 4}px`;
    }
    this.quick.checked = this.presets.every((row) => row.input.value === row.quick);
  }

  explain(refusals) {
    for (const row of this.rows) {
      row.error.textContent = Object.hasOwn(refusals, row.name) ? refusals[row.name] : "";
      row.input.ariaInvalid = String(Boolean(row.error.textContent));
    }
    const first = this.rows.find((row) => row.error.textContent);
    if (first) this.open(true);
    first?.input.focus();
  }
}
