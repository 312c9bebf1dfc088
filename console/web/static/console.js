// Conveniences. Every page but Test mapping works without them.

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input:not([type=checkbox]), textarea, select")) {
    event.preventDefault();
    document.getElementById("search")?.select();
  }
});

addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.querySelector("[data-print]")?.addEventListener("click", () => print());

for (const form of document.querySelectorAll("[data-bulk]:has(.bulk)")) {
  const rows = [...form.querySelectorAll("[name=id]")];
  const all = form.querySelector("[data-all]");
  const whole = form.querySelector("[name=whole]");

  const refresh = ({ target }) => {
    if (target && [all, whole].includes(target)) for (const row of rows) row.checked = target.checked;
    const ticked = rows.filter((row) => row.checked).length;
    all.checked = ticked === rows.length;
    all.indeterminate = ticked > 0 && !all.checked;
    if (whole && !all.checked) whole.checked = false;
    const count = whole?.checked ? Number(whole.dataset.count) : ticked;
    form.querySelector("output").value = `${count.toLocaleString("en")} chosen`;
    for (const button of form.querySelectorAll("[name=act]")) {
      button.hidden = ticked > 0 && rows.every((row) => !row.checked || row.dataset.never === button.value);
      button.dataset.confirm = count > 1 ? `${button.textContent} all ${count.toLocaleString("en")}?` : "";
    }
  };
  form.addEventListener("change", refresh);
  addEventListener("pageshow", () => refresh({}));
}

// On a phone, a table that would hide its last columns is laid out as labelled values.
for (const table of document.querySelectorAll(".scroll > table:has(thead):not(.stacks, .data, .beside)")) {
  const headings = [...table.tHead.rows[0].cells];
  for (const row of table.querySelectorAll("tbody tr, tfoot tr")) {
    let column = 0;
    for (const cell of row.cells) {
      if (cell.colSpan === 1) cell.dataset.label = headings[column]?.textContent ?? "";
      column += cell.colSpan;
    }
  }
  const fit = () => {
    table.classList.remove("labelled");
    table.classList.toggle("labelled", table.offsetWidth > table.parentElement.clientWidth + 1);
  };
  addEventListener("resize", fit);
  fit();
}
