// The screen never reloads. What a key means is settled when it is pressed, by whether the box has the focus, and
// the focus moves at once. What needs the server becomes a step, and steps run one at a time, in order.
"use strict";

const QUIET_MS = 800;
const IDLE_MS = 5 * 60_000;
const SHORTCUTS = ["a", "k", "j", "s", "u"];

const state = () => byId("review").dataset;
const picker = new Picker((add) => {
  addCategory("a click", add);
  picker.box.focus();
});
// A reload resumes the tab's reviewer. The name is out of storage meanwhile, since a duplicated tab copies that.
const reviewer = sessionStorage.reviewer ?? state().reviewer;
const steps = [];
// How many categories will be chosen once the steps have run.
let planned = 0;
// After a failure, keys are set aside: they were meant for pages that did not come. Once one has been, those after it
// could mean something else, as `jazz` does without its `c`, so they wait for Esc or a click.
let haltedUntil = 0;
let unsent = "";
let lastActive = Date.now();

// `keys` is what was typed for it; a step of the screen's own has none.
function enqueue(keys, run, decides = false) {
  if (!steps.length) planned = picker.chosen.length;
  if (steps.push({ keys, run, decides }) === 1) runSteps();
}

async function runSteps() {
  byId("case").ariaBusy = true;
  for (; steps.length; steps.shift()) {
    const { keys, run } = steps[0];
    try {
      if (keys) report("");
      await run();
    } catch (error) {
      if (keys) halt(error.message);
    }
  }
  byId("case").ariaBusy = false;
}

function report(problem) {
  byId("problem").textContent = problem;
  byId("unsent").textContent = unsent = "";
}

function halt(problem) {
  report(problem);
  // Text in the box that was typed after a decision is for a later page.
  const isBoxAhead = steps.some((step) => step.decides);
  const dropped = steps.splice(1).map((step) => step.keys && `${step.keys} `);
  if (isBoxAhead) {
    dropped.push(picker.typed || (document.activeElement === picker.box ? "c" : ""));
    picker.type("");
  }
  setAside(dropped.join(""));
  if (picker.chosen.length || picker.typed) picker.box.focus();
  else picker.box.blur();
}

function setAside(keys) {
  unsent += keys;
  haltedUntil = unsent ? Infinity : performance.now() + QUIET_MS;
  byId("unsent").textContent = unsent && `Typed ahead, and not acted on: ${unsent}. Press Esc to go on.`;
}

function resume() {
  haltedUntil = 0;
  byId("unsent").textContent = unsent = "";
}

// Returns the new screen's problem, if it has one.
async function load(address, options, { quietly = false } = {}) {
  const { response, text } = await ask(address, options);
  const fresh = new DOMParser().parseFromString(text, "text/html");
  if (!fresh.getElementById("review")) {
    // The list that the person came from, even if the fix has emptied its category, or the sign-in.
    if (response.redirected && (response.ok || state().next) && !quietly) return leaveFor(response.url);
    throw new Error(fresh.querySelector("main .card p, main p")?.textContent || `The server answered ${response.status}.`);
  }
  const isSamePage = fresh.getElementById("review").dataset.key === state().key;
  // Nobody is told of a refresh, so it does not count as having seen someone else's review.
  if (quietly && isSamePage) {
    fresh.querySelectorAll("[name=seen]").forEach((field) => (field.value = byId("picker").elements.seen.value));
  }
  for (const part of fresh.querySelectorAll("[data-part]")) {
    const old = byId(part.id);
    if (!old.isEqualNode(part) || (part.id === "text" && !isSamePage)) old.replaceWith(part);
  }
  byId("case").classList.toggle("rv-none", !state().key);
  if (!isSamePage) scrollTo(0, 0);
  return fresh.getElementById("problem").textContent;
}

// The promise never settles, so no further step runs.
function leaveFor(address) {
  location.assign(address);
  return new Promise(() => {});
}

async function send(id, form = byId(id)) {
  if (!form || (id === "picker" && !state().key)) throw new Error("There is no page to decide on.");
  if (id.startsWith("do-") && form.querySelector("button").disabled) {
    throw new Error(id === "do-a" ? "The model has no suggestion for this page." : "This page has no label to keep.");
  }
  const body = new URLSearchParams([...form.querySelectorAll("[type=hidden]")].map((each) => [each.name, each.value]));
  body.set("reviewer", reviewer);
  if (id === "picker") picker.fields().forEach((field) => body.append(...field));
  const problem = await load(form.getAttribute("action"), { method: "POST", body }).catch((error) => {
    throw error instanceof NoAnswer ? new Error(`${error.message} That step may not have been saved; try it again.`) : error;
  });
  if (problem) throw new Error(problem);
  if (id === "training") return;
  picker.set([]);
  history.replaceState(null, "", "/review");
}

function decide(keys, id) {
  // With no decision ahead of it, it is for the suggestion on screen, which a refresh may be about to replace.
  const shown = id === "picker" || steps.some((step) => step.decides) ? undefined : byId(id);
  if (id !== "picker") picker.type("");
  enqueue(keys, () => send(id, shown), true);
  planned = 0;
}

function addCategory(keys, add) {
  enqueue(keys, add);
  planned += 1;
}

const hasChosen = () => (steps.length ? planned : picker.chosen.length) > 0;

function save() {
  if (picker.typed) addCategory(picker.typed, picker.take());
  if (!hasChosen()) return picker.box.focus();
  picker.box.blur();
  decide("↵", "picker");
}

function keyInBox(event) {
  if (event.key === "Enter") {
    if (event.repeat) return true;
    if (picker.typed) addCategory(`${picker.typed} ↵`, picker.take({ create: event.shiftKey }));
    else save();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    picker.move(event.key === "ArrowDown" ? 1 : -1);
  } else if (event.key === "Backspace" && !picker.box.value) {
    if (event.repeat || !hasChosen()) return true;
    enqueue("⌫", () => picker.set(picker.chosen.slice(0, -1)));
    planned -= 1;
  } else if (event.key === "Escape") {
    picker.type("");
    picker.box.blur();
  } else return event.repeat && letterOf(event) === "c" && !picker.box.value;
  return true;
}

// With an IME or a kana layout on, only the key's position gives the letter.
function letterOf(event) {
  return (/^[ -~]$/.test(event.key) ? event.key : /^Key([A-Z])$/.exec(event.code)?.[1])?.toLowerCase();
}

function shortcut(event) {
  const letter = letterOf(event);
  if (letter !== "c" && !SHORTCUTS.includes(letter)) return false;
  if (event.repeat) return true;
  if (letter !== "c") decide(letter, `do-${letter}`);
  else picker.box.focus();
  return true;
}

document.addEventListener("keydown", (event) => {
  lastActive = Date.now();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isInBox = event.target === picker.box;
  // Safari ends a composition before the Enter that confirms it, and only the key code tells.
  if (isInBox && (event.isComposing || event.keyCode === 229)) {
    if (performance.now() < haltedUntil) setAside("");
    return;
  }
  if (event.key === "Escape" || (isInBox && event.key === "Backspace")) {
    const wasHalted = performance.now() < haltedUntil;
    resume();
    if (wasHalted && event.key === "Escape") return;
  }
  if (performance.now() < haltedUntil && (event.key.length === 1 || event.key === "Enter" || letterOf(event))) {
    setAside(event.key === "Enter" ? " ↵ " : event.key.length === 1 ? event.key : letterOf(event));
    event.preventDefault();
  } else if (isInBox ? keyInBox(event) : shortcut(event)) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const id = event.target.id;
  if (id === "training") return enqueue("Train now", () => send(id));
  // A click is aimed at the page on screen, which a decision under way is about to replace.
  if (steps.some((step) => step.decides)) return;
  if (id === "picker") return save();
  document.activeElement.blur();
  decide("a click", id);
});
// The second click of a double click would land on the next page.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
document.addEventListener("pointerdown", () => (haltedUntil = 0));
for (const kind of ["pointermove", "wheel", "touchstart"]) {
  document.addEventListener(kind, () => (lastActive = Date.now()), { passive: true });
}

const holding = (name, key = "") => new URLSearchParams({ reviewer: name, key });

function refresh(url) {
  return load(`/review?${new URLSearchParams({ url, reviewer, next: state().next })}`, {}, { quietly: true });
}

// Renews the hold, and shows new suggestions after a training, or a page once the queue has one.
async function watch() {
  const isActive = Date.now() - lastActive < IDLE_MS;
  try {
    if (!steps.length) {
      const before = state().status;
      const { response, text } = await ask("/review/hold", { method: "POST", body: holding(reviewer, isActive ? state().key : "") });
      if (!response.ok) throw new Error(response.status);
      const [now, then] = [text, before].map((status) => JSON.parse(status));
      const isOld = Object.keys(then).some((name) => now[name] !== then[name]);
      if (!steps.length && (isOld || (isActive && !state().key && !state().asked))) {
        enqueue("", () => refresh(state().key || state().asked));
      }
    }
    byId("contact").hidden = true;
  } catch (error) {
    sayContactIsLost(error);
  }
  setTimeout(watch, JSON.parse(state().status).state === "running" || (isActive && !state().key) ? 500 : 2000);
}

addEventListener("pagehide", () => {
  sessionStorage.reviewer = reviewer;
  navigator.sendBeacon("/review/hold", holding(reviewer));
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
delete sessionStorage.reviewer;
if (reviewer !== state().reviewer) {
  // The server could not know whose tab this is, so the queue may have offered a page that it has skipped.
  const stranger = state().reviewer;
  byId("case").classList.add("rv-none");
  enqueue("", async () => {
    try {
      await ask("/review/hold", { method: "POST", body: holding(stranger) });
      await refresh(state().asked);
    } finally {
      byId("case").classList.toggle("rv-none", !state().key);
    }
  });
}
setTimeout(watch, 500);
