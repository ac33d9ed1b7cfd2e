// The box for categories: its matches, and the categories chosen so far. review.js decides when each step runs.
"use strict";

const byId = (id) => document.getElementById(id);
const shown = (path) => path.join(" › ");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (textContent, onclick) => element("button", { type: "button", textContent, onclick });

class NoAnswer extends Error {
  message = "The server did not answer.";
}

async function ask(address, options) {
  try {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(30_000) });
    return { response, text: await response.text() };
  } catch {
    throw new NoAnswer();
  }
}

class Picker {
  box = byId("category");
  // Each is { path, isNew }, or for a text that names no category { typed, nearest, new }.
  chosen = [];
  // How far the arrow keys have moved. They count also before the matches arrive.
  #moves = 0;
  #lookup = { typed: "" };

  // `onPick` is called with a function that adds what was clicked.
  constructor(onPick) {
    this.onPick = onPick;
    this.box.addEventListener("input", () => this.#suggest());
    byId("create").onclick = () => onPick(this.take({ create: true }));
  }

  get typed() {
    return this.box.value.trim();
  }

  // Empties the box at once, and returns a function that adds what it held, however late the matches come.
  take({ create = false, place = this.#moves } = {}) {
    const [typed, early] = [this.typed, this.#find(this.typed)];
    this.type("");
    return async () => {
      // An earlier step may have made the category since it was looked up.
      let found = await early.catch(() => null);
      if (!found?.matches.length) found = await this.#fetch(typed).catch(() => null);
      if (!found) {
        this.#add({ typed });
        throw new NoAnswer();
      }
      if (create && found.new) this.#add({ path: found.new, isNew: true });
      else if (found.matches.length) this.#add({ path: found.matches.at(create ? 0 : place % found.matches.length) });
      else this.#add({ typed, ...found });
    };
  }

  type(text) {
    this.box.value = text;
    this.#suggest();
  }

  move(step) {
    this.#moves += step;
    this.#highlight();
  }

  // The server refuses a text that names no category, and says which.
  fields() {
    return this.chosen.map(({ path, isNew, typed }) => [isNew ? "new" : "path", path ? JSON.stringify(path) : typed]);
  }

  set(chosen) {
    const names = chosen.map((each) => (each.path ? JSON.stringify(each.path) : each.typed));
    this.chosen = chosen.filter((_, place) => names.indexOf(names[place]) === place);
    byId("chosen").replaceChildren(...this.chosen.map((each) => this.#chip(each)));
  }

  #add(choice) {
    this.set([...this.chosen, choice]);
  }

  #chip(choice) {
    const swapFor = (...others) => () => {
      this.set(this.chosen.flatMap((each) => (each === choice ? others : [each])));
      this.box.focus();
    };
    const name = choice.path ? `${choice.isNew ? "New: " : ""}${shown(choice.path)}` : choice.typed;
    const chip = Object.assign(button(`${name} ×`, swapFor()), { title: "Remove", className: "chip" });
    if (choice.path) return chip;
    const row = element("div", { className: "error" }, chip, "matches no category. ");
    if (choice.nearest) row.append(button(`Use ${shown(choice.nearest)}`, swapFor({ path: choice.nearest })));
    if (choice.new) row.append(button("Create it", swapFor({ path: choice.new, isNew: true })));
    return row;
  }

  async #fetch(typed) {
    return JSON.parse((await ask(`/review/categories?${new URLSearchParams({ q: typed })}`)).text);
  }

  #find(typed) {
    if (this.#lookup.typed !== typed) this.#lookup = { typed, answer: typed && this.#fetch(typed) };
    return this.#lookup.answer;
  }

  async #suggest() {
    const typed = this.typed;
    const answer = this.#find(typed);
    this.#moves = 0;
    if (!typed) return this.#offer([]);
    // The list on screen is for an older text until then.
    byId("matches").inert = true;
    const found = await answer.catch(() => ({ matches: [] }));
    if (typed === this.typed) this.#offer(found.matches, found.new);
  }

  #offer(matches = [], creatable) {
    const option = (path, place) =>
      element("li", { id: `match-${place}`, role: "option", onclick: () => this.onPick(this.take({ place })) }, shown(path));
    Object.assign(byId("matches"), { inert: false }).replaceChildren(...matches.map(option));
    Object.assign(byId("create"), { hidden: !creatable, textContent: creatable ? `Create ${shown(creatable)}` : "" });
    this.#highlight();
    if (document.activeElement === this.box) byId("picker").scrollIntoView({ block: "nearest" });
  }

  #highlight() {
    const options = [...byId("matches").children];
    const active = options.at(this.#moves % options.length);
    options.forEach((option) => option.setAttribute("aria-selected", option === active));
    this.box.setAttribute("aria-expanded", options.length > 0);
    this.box.setAttribute("aria-activedescendant", active?.id ?? "");
  }
}
