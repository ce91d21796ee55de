// The address holds all the state: the filters, the runs compared, and the open task or rollout.
const $ = (selector) => document.querySelector(selector);
const $$ = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const state = () => new URLSearchParams(location.hash.slice(1));

const form = $("#filters");
const dialog = $("dialog");
const fields = [...form.elements].filter((field) => field.name);
const filters = $$("select", form);
const bodies = $("#bodies").textContent.split("<hr>");
const rollouts = $$(".rollout").map((line, place) => ({
  line,
  name: line.dataset.rollout,
  task: line.dataset.of,
  tags: new URLSearchParams(line.dataset.tags),
  body: bodies[place],
}));
let linkedFor, current;

function address(changes) {
  const wanted = state();
  for (const [name, value] of Object.entries({ task: "", rollout: "", ...changes })) {
    if (value) wanted.set(name, value);
    else wanted.delete(name);
  }
  return `#${wanted}`;
}

function go(hash) {
  history.pushState(null, "", hash);
  render();
}

function render() {
  if (linkedFor !== address({})) {
    linkedFor = address({});
    filter(state());
  }
  display(state().get("task"), state().get("rollout"));
}

function filter(wanted) {
  for (const field of fields) field.value = wanted.get(field.name) ?? "";
  const active = filters.map(({ name }) => [name, wanted.get(name)]).filter(([, value]) => value);
  for (const { line, name, tags } of rollouts) {
    line.hidden = active.some(([field, value]) => !tags.getAll(field).includes(value));
    line.href = address({ rollout: name });
  }
  $("output").value = listed().length.toLocaleString("en");
  for (const changes of $$(".changes")) {
    const chosen = Math.max(changes.querySelector("select").selectedIndex, 0);
    $$(".pair", changes).forEach((pair, place) => (pair.hidden = place !== chosen));
  }
  for (const link of $$(".pair:not([hidden]) [data-task]")) {
    link.href = address({ task: link.dataset.task });
  }
}

function listed() {
  return rollouts.filter(({ line }) => !line.hidden);
}

function display(task, name) {
  if (!task && !name) {
    if (dialog.open) dialog.close();
    // After Previous, Next or a shared link, the browser doesn't know where the reader was.
    current?.line.focus();
    current = undefined;
    return;
  }
  const found = rollouts.filter((rollout) => (name ? rollout.name === name : rollout.task === task));
  current = name ? found[0] : undefined;
  $("#opened").textContent = found.length ? title(found[0]) : `${name ?? task} is not on this page`;
  $("#shown").innerHTML = `<div class="beside">${columns(found)}</div>`;
  if (found.length) $("#shown").prepend($(`#prompt-${found[0].task}`).content.cloneNode(true));
  for (const first of $$("#shown .attempt:first-child")) first.open = true;
  // Folded in narrow columns, where the replies are what a reader compares.
  for (const key of $$("#shown .key")) key.open = $$(".beside > div").length === 1;
  for (const link of $$("#shown a")) link.href = address({ rollout: link.dataset.rollout });
  for (const control of $$("nav > :not(#close)")) control.hidden = !current;
  $("#whole").href = address({ task: current?.task });
  if (!dialog.open) dialog.showModal();
  if (!document.activeElement.matches("nav button:not([hidden])")) $("#close").focus();
  dialog.scrollTop = 0;
}

function title({ line }) {
  const index = line.querySelector("b").textContent.split(".")[0];
  return `Task ${index}: ${line.querySelector(".about").textContent}`;
}

// This markup is the page's own, in which every text was escaped when the page was written.
function columns(found) {
  return [...form.elements.run.options]
    .map(({ value }) => found.filter(({ tags }) => tags.get("run") === value))
    .filter((column) => column.length)
    .map((column) => `<div>${column.map(({ body }) => body).join("")}</div>`)
    .join("");
}

function showList() {
  $("#rollouts").focus({ preventScroll: true });
  $("#rollouts").scrollIntoView();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash !== "#rollouts") go(link.hash);
  if (!dialog.open) showList();
});
addEventListener("change", ({ target }) => go(address({ [target.name]: target.value })));
addEventListener("popstate", render);
form.addEventListener("reset", (event) => {
  event.preventDefault();
  go(address(Object.fromEntries(filters.map(({ name }) => [name, ""]))));
});
dialog.addEventListener("close", () => {
  if (!dialog.open && (state().has("task") || state().has("rollout"))) go(address({}));
});
$("#close").addEventListener("click", () => dialog.close());
for (const button of $$("nav button[value]")) {
  button.addEventListener("click", () => {
    const shown = listed();
    const next = shown.at((shown.indexOf(current) + Number(button.value)) % shown.length);
    if (next) go(next.line.hash);
  });
}

render();
if (filters.some(({ name }) => state().has(name))) $("#rollouts").scrollIntoView();
