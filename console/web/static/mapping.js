// Test mapping: tries the draft whenever typing pauses.

const PAUSE = 250;
const MOST_FILE_BYTES = 7_000_000; // whose base64 fits in a request
const form = document.getElementById("bench");
const { audience, name, partner, payload, spec, way, transform } = form.elements;
const [results, said, origin] = ["results", "said", "origin"].map((id) => document.getElementById(id));
let loaded = { name: form.dataset.name, version: form.dataset.version, text: spec.value };
let chosen = way.selectedOptions[0];
let timer;
let trying = false;
let stale = false;

async function ask(method, path, body) {
  const headers = { "X-CSRF-Token": form.dataset.csrf, "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
  if (response.redirected || response.status === 401) throw new Error("you are signed out: download the spec, then sign in");
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

function say(notice, text, tone) {
  return Object.assign(notice, { textContent: text[0].toUpperCase() + text.slice(1), className: `notice ${tone}`, hidden: false });
}

// One trial at a time, and then one more if anything was typed meanwhile.
async function attempt() {
  stale = trying;
  if (trying) return;
  trying = true;
  results.ariaBusy = "true";
  try {
    const draft = { name: name.value, spec: spec.value, payload: payload.value, partner: partner.value || null };
    if (chosen.value) Object.assign(draft, { [chosen.dataset.kind]: chosen.value, transform: transform.value });
    results.innerHTML = await (await ask("POST", "/mapping/results", draft)).text(); // escaped by its template
  } catch (error) {
    results.replaceChildren(say(document.createElement("p"), error.message, "bad"));
  }
  trying = false;
  results.ariaBusy = "false";
  if (stale) attempt();
}

async function exchange(method, path, body, done) {
  try {
    done(await (await ask(method, path, body)).json());
    origin.textContent = loaded.origin;
  } catch (error) {
    say(said, error.message, "bad");
  }
}

function download(text, file) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.split("/").pop() }).click();
}

// Each choice keeps its own draft, so that going from one to another loses nothing.
function showTransform() {
  chosen = way.selectedOptions[0];
  transform.value = chosen.dataset.transform ?? "";
  document.getElementById("transforming").hidden = !chosen.dataset.file;
  document.getElementById("transform-file").textContent = chosen.dataset.file ?? "";
}

way.addEventListener("input", () => {
  showTransform();
  if (!chosen.dataset.spec || spec.value !== loaded.text) return;
  name.value = chosen.dataset.spec;
  form.requestSubmit();
});
transform.addEventListener("input", () => Object.assign(chosen.dataset, { transform: transform.value, unsaved: "yes" }));

document.getElementById("download-transform").addEventListener("click", (event) => {
  event.preventDefault();
  download(transform.value, chosen.dataset.file);
  delete chosen.dataset.unsaved;
});

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(attempt, PAUSE);
});

// A text box cannot hold a zip, a PDF or text that is not UTF-8, so those go in a JSON envelope as base64.
document.getElementById("file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  if (file.size > MOST_FILE_BYTES) return say(said, "the file is over 7 MB: use `crossdock check` for it", "bad");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = new TextDecoder().decode(bytes);
  const isText = !/[\0\ufffd]|^%PDF-/.test(text);
  payload.value = isText ? text : JSON.stringify({ payload: bytes.toBase64() });
  attempt();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (spec.value !== loaded.text && !confirm("Drop the changes to this spec?")) return;
  exchange("GET", `/api/specs/${encodeURIComponent(name.value)}`, undefined, (source) => {
    loaded = source;
    spec.value = loaded.text;
    loaded.text = spec.value; // with its line ends as the browser keeps them
    said.hidden = true;
    attempt();
  });
});

document.getElementById("save")?.addEventListener("click", () => {
  if (!audience.value) {
    say(said, "choose for whom it is saved: one partner, or all who use this spec name", "warn");
    return audience.focus();
  }
  say(said, "checking it against every other spec…", "");
  const version = name.value === loaded.name ? loaded.version : null;
  const draft = { name: name.value, text: spec.value, version, partner: audience.value === "*" ? null : audience.value };
  exchange("POST", "/mapping/save", draft, (saved) => {
    loaded = saved.source;
    name.value = loaded.name;
    say(said, saved.said, saved.applies ? "good" : "warn");
  });
});

document.getElementById("download").addEventListener("click", () => {
  download(spec.value, `${name.value}.yaml`);
  loaded.text = spec.value;
});

results.addEventListener("click", ({ target }) => {
  const line = Number(target.dataset.line);
  if (!line) return;
  const box = target.dataset.in ? transform : spec;
  const lines = box.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  box.focus();
  box.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  box.scrollTop = (line - 5) * parseFloat(getComputedStyle(box).lineHeight);
});

addEventListener("beforeunload", (event) => {
  if (spec.value !== loaded.text || way.querySelector("[data-unsaved]")) event.preventDefault();
});
showTransform();
attempt();
