// The configuration's forms. Without this, every field is shown, and a secret is typed in.

const RESUBMIT_AFTER = 3000; // a download leaves the page as it is
const random = (bytes, options) => crypto.getRandomValues(new Uint8Array(bytes)).toBase64(options);
const MAKERS = { password: () => random(18, { alphabet: "base64url" }), webhook: () => `whsec_${random(32)}` };

for (const form of document.querySelectorAll("form.settings")) {
  const refresh = ({ target }) => {
    if (target?.checked && target.closest("fieldset")) {
      for (const box of target.closest("fieldset").elements) {
        if (box !== target && ("alone" in box.dataset || "alone" in target.dataset)) box.checked = false;
      }
    }
    const answers = new FormData(form);
    for (const field of form.querySelectorAll("[data-when]")) {
      field.hidden = !field.dataset.is.split(" ").some((value) => answers.getAll(field.dataset.when).includes(value));
    }
  };
  form.addEventListener("change", refresh);
  addEventListener("pageshow", () => refresh({}));
  refresh({});
}

for (const button of document.querySelectorAll("[data-makes]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    Object.assign(button.previousElementSibling, { value: MAKERS[button.dataset.makes]() }).select();
  });
}

// The second click of a double click would be refused as somebody else's change.
let submitted = -Infinity;
addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (event.timeStamp - submitted < RESUBMIT_AFTER) event.preventDefault();
  else submitted = event.timeStamp;
});

document.querySelector("[aria-invalid]")?.focus();
