"use strict";

const byId = (id) => document.getElementById(id);
// Safari ends a composition before the Enter that confirms it, and only the key code tells.
const isComposing = (event) => event.isComposing || event.keyCode === 229;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function listenForKeys() {
  let leaving = false;
  document.addEventListener("submit", (event) => {
    if (leaving) event.preventDefault();
    leaving = true;
    // The navigation may be cancelled.
    setTimeout(() => (leaving = false), 3000);
  });
  window.addEventListener("pageshow", () => (leaving = false));
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.target.matches("input, textarea, select")) return;
    // With an IME or a kana layout on, only the key's position gives the letter.
    const letter = /^[a-z]$/i.test(event.key) ? event.key : /^Key([A-Z])$/.exec(event.code)?.[1];
    const control = letter && document.querySelector(`[data-key="${letter.toLowerCase()}"]`);
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  });
}

function setUpPicker(form) {
  const [input, list, chosen] = ["category", "matches", "chosen"].map(byId);
  let active = 0;
  let searching = Promise.resolve();

  function highlight(place) {
    const items = [...list.children];
    active = items.length ? (place + items.length) % items.length : 0;
    items.forEach((item, number) => item.setAttribute("aria-selected", number === active));
    input.setAttribute("aria-expanded", items.length > 0);
    input.setAttribute("aria-activedescendant", items[active]?.id ?? "");
  }

  function offer(options) {
    list.replaceChildren(
      ...options.map(([path, textContent], number) =>
        element("li", { id: `match-${number}`, role: "option", textContent, onclick: () => choose(path) }),
      ),
    );
    highlight(0);
  }

  function clear() {
    input.value = "";
    offer([]);
    byId("save").hidden = !chosen.children.length;
    input.focus();
  }

  function choose(path) {
    if (![...chosen.querySelectorAll("input")].some((field) => field.value === path)) {
      const chip = element("button", { type: "button", textContent: `${path} ×`, title: "Remove" });
      chip.append(element("input", { type: "hidden", name: "path", value: path }));
      chip.onclick = () => {
        chip.remove();
        clear();
      };
      chosen.append(chip);
    }
    clear();
  }

  async function search() {
    const typed = input.value.trim();
    if (!typed) return offer([]);
    let paths;
    try {
      paths = await (await fetch(`${form.dataset.source}?q=${encodeURIComponent(typed)}`)).json();
    } catch {
      input.setCustomValidity("The server did not answer.");
      input.reportValidity();
      return offer([]);
    }
    if (typed !== input.value.trim()) return;
    const fresh = paths.some((path) => path.toLowerCase() === typed.toLowerCase())
      ? []
      : [[typed, `New category: ${typed}`]];
    offer([...paths.map((path) => [path, path]), ...fresh]);
  }

  function enter() {
    if (input.value.trim()) list.children[active]?.click();
    else if (chosen.children.length) form.requestSubmit();
  }

  input.addEventListener("input", () => {
    input.setCustomValidity("");
    searching = search();
  });
  input.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    // A fast typist gets here before the matches do.
    if (event.key === "Enter") searching = searching.then(enter);
    else if (event.key === "ArrowDown") searching = searching.then(() => highlight(active + 1));
    else if (event.key === "ArrowUp") searching = searching.then(() => highlight(active - 1));
    else if (event.key === "Backspace" && !input.value) chosen.lastElementChild?.click();
    else if (event.key === "Escape") {
      clear();
      input.blur();
    } else return;
    event.preventDefault();
  });
}

async function watchTraining(form) {
  const status = await fetch(form.getAttribute("action"))
    .then((response) => response.json())
    .catch(() => ({ state: "running" }));
  if (status.state === "running") return setTimeout(watchTraining, 500, form);
  // A page that is being read must not be swapped under the reader's fingers.
  if (byId("empty")) return location.reload();
  const line = byId("training-state");
  const outcome = status.stale ? "Changes await training" : "Trained and relabelled.";
  line.textContent = status.error ? `Training failed: ${status.error}` : outcome;
  line.className = status.error ? "error" : "muted";
  form.querySelector("button").disabled = false;
}

listenForKeys();
if (byId("picker")) setUpPicker(byId("picker"));
if (byId("training").dataset.state === "running") watchTraining(byId("training"));
if (byId("empty")?.hasAttribute("data-waiting")) setTimeout(() => location.reload(), 700);
