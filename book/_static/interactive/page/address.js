// A figure's state in the page's address, as ?spikes.n=20&spikes.m=0.2.
/// <reference path="fields.js" />

/**
 * @template State
 * @typedef {{[Key in keyof State]: Field<State[Key]>}} Fields
 */

const LONGEST_VALUE = 4000;

/** @template {object} State */
class Address {
  /**
   * @param {string} name
   * @param {Fields<State>} fields
   */
  constructor(name, fields) {
    this.prefix = `${name}.`;
    this.fields = fields;
    this.keys = /** @type {(keyof State & string)[]} */ (Object.keys(fields));
  }

  /**
   * Each value that the query gives, or else that of `fallback`; and a notice of each bad one.
   * @param {string} query
   * @param {Partial<State>} fallback
   */
  read(query, fallback) {
    const given = new URLSearchParams(query);
    const state = /** @type {State} */ ({});
    const notices = [];
    for (const key of this.keys) {
      const field = this.fields[key];
      const text = given.get(this.prefix + key);
      const value = text === null || text.length > LONGEST_VALUE ? undefined : field.read(text);
      if (text !== null && value === undefined) notices.push(this.notice(key));
      state[key] = value ?? fallback[key] ?? field.start;
      given.delete(this.prefix + key);
    }
    if ([...given.keys()].some((key) => key.startsWith(this.prefix))) {
      notices.push(
        `The address has an unknown setting. This figure takes ${this.keys.join(", ")}.`,
      );
    }
    return { state, notices };
  }

  /** @param {keyof State & string} key */
  notice(key) {
    return `In the address, ${key} must be ${this.fields[key].rule}, so it has its default.`;
  }

  /**
   * This page's address, with the values of `state` that differ from `assumed`.
   * @param {State} state
   * @param {State} [assumed]
   */
  written(state, assumed) {
    const address = new URL(location.href);
    const pairs = address.search.slice(1).split("&");
    const kept = pairs.filter((pair) => pair && !pair.startsWith(this.prefix));
    for (const key of this.keys) {
      const { write } = this.fields[key];
      if (assumed && write(state[key]) === write(assumed[key])) continue;
      kept.push(`${this.prefix}${key}=${write(state[key])}`);
    }
    address.search = kept.join("&");
    return address;
  }
}
