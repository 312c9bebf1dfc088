// A password or token is shown only in the answer to the first click, which a second click would throw away.

let sent = null;

addEventListener("submit", (event) => {
  if (event.target === sent) event.preventDefault();
  else if (!event.defaultPrevented) sent = event.target;
});
addEventListener("input", () => (sent = null));
addEventListener("pageshow", () => (sent = null));

const shown = document.querySelector("[data-reload]");
if (shown) history.replaceState(null, "", shown.dataset.reload);
