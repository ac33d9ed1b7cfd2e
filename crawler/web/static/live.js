// While the page holds a [data-live] element, swap in a fresh copy, without losing the scroll position.
async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  await new Promise((resolve) => setTimeout(resolve, live.dataset.live * 1000));
  try {
    if (!document.hidden) {
      const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
      const [old, next] = [document, fresh].map((each) => each.querySelector("main"));
      if (old.innerHTML !== next.innerHTML) old.replaceWith(next);
    }
  } catch {
    // The server may be restarting.
  }
  refresh();
}
refresh();
