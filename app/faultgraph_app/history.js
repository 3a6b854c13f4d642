// A page's whole choice is in its address, so Back and Forward load that address anew. And one
// click leaves one entry in the history, however often the page then completes its address.
if (!window.faultgraphHistory) {
  window.faultgraphHistory = true;
  let acted = false;
  const push = history.pushState.bind(history);
  for (const kind of ["pointerdown", "keydown"]) {
    addEventListener(kind, () => (acted = true), true);
  }
  history.pushState = (state, title, url) => {
    const next = new URL(url, location.href);
    if (next.href === location.href) return;
    if (acted || next.pathname !== location.pathname) push(state, title, url);
    else history.replaceState(state, title, url);
    acted = false;
  };
  addEventListener("popstate", (event) => {
    event.stopImmediatePropagation();
    location.reload();
  }, true);
}
