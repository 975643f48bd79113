/** The dialog of saved scenarios: save this one, and open, compare or delete the others. */

/** @import { ListedScenario } from "../api/types.js" */
import { call } from "../api/client.js";
import { currentPlan, finalPlan, offers } from "../state/data.js";
import { withPicks } from "../state/edits.js";
import { compare, SCENARIOS, saved } from "../state/saved.js";
import { changed, commit, set, state } from "../state/store.js";
import { argsOf, scenarioOf } from "../state/view.js";
import { amount, button, checkbox, field, iconButton, waiting } from "../ui/controls.js";
import { focusSoon, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { dialog, showDialog } from "../ui/messages.js";
import { comparison } from "./comparison.js";

const blankForm = () => ({
  name: "",
  note: "",
  withPlan: true,
  said: "",
  refusal: "",
  /** The last one deleted, which can be put back. @type {ListedScenario | null} */
  deleted: null,
});
let form = blankForm();
/** Until a write is answered, the dialog still offers what it is doing. */
let writing = false;

export function scenariosDialog() {
  form = blankForm();
  saved.clear();
  showDialog(SCENARIOS, body, { wide: true });
}

/** @param {Partial<typeof form>} changes */
function update(changes) {
  Object.assign(form, changes);
  changed();
}

function body() {
  const all = saved.value?.scenarios;
  return [
    offers("save_scenario")
      ? saveForm(all ?? [])
      : h("p.hint", {}, "This server saves no scenarios. Copy link keeps yours."),
    h("p.said", { role: "status" }, form.said, form.deleted && putBack(form.deleted)),
    form.refusal && h("p.refusal", { role: "alert" }, form.refusal),
    all ? list(all) : saved.error ? h("p.refusal", {}, saved.error.message) : waiting("Loading…"),
    comparison(),
  ];
}

/**
 * @param {string} operation @param {() => object | Promise<object>} args
 * @param {(result: ListedScenario) => void} then
 */
async function write(operation, args, then) {
  if (writing) return;
  writing = true;
  try {
    const result = await call(operation, await args());
    update({ said: "", refusal: "", deleted: null });
    then(result);
  } catch (error) {
    update({ said: "", refusal: /** @type {Error} */ (error).message });
  }
  writing = false;
  saved.refresh();
  changed();
}

/** @param {string} name */
const spelled = (name) => name.normalize().trim().replace(/\s+/g, " ").toLowerCase();

/** @param {ListedScenario[]} all */
function saveForm(all) {
  const taken = all.find(({ name }) => spelled(name) === spelled(form.name));
  const picks = currentPlan()?.picks;
  /** @param {boolean} overwrite */
  function save(overwrite) {
    const { name, note, withPlan } = form;
    async function args() {
      if (withPlan && state.view.budget !== null) update({ said: "Waiting for the plan…" });
      const add = withPicks(withPlan ? await finalPlan() : null);
      return { ...argsOf({ ...state.view, add }), name, note: note || null, overwrite };
    }
    write("save_scenario", args, ({ name }) => {
      update({ name: "", note: "", said: `Saved “${name}”.` });
      compare({ b: name });
    });
    focusSoon("#scenario-name");
  }
  /** Enter never replaces one: that takes its own button. @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    if (taken) focusSoon("#replace");
    else save(false);
  }
  /** @param {"name" | "note"} key @param {object} props */
  const box = (key, props) =>
    h("input", {
      type: "text",
      autocomplete: "off",
      value: form[key],
      oninput: (event) => update({ [key]: event.target.value }),
      ...props,
    });
  return h(
    "form.saving",
    { onsubmit },
    field(
      "Save this scenario as",
      box("name", { id: "scenario-name", required: true, maxlength: 100, autofocus: true }),
    ),
    field("Note", box("note", { maxlength: 2000, placeholder: "Optional" })),
    h("button.button.primary", { type: "submit", "aria-disabled": taken ? true : null }, "Save"),
    state.view.budget !== null &&
      checkbox(
        `With the plan's ${picks ? counted(picks.length, "pick") : "picks"}`,
        form.withPlan,
        (withPlan) => update({ withPlan }),
      ),
    taken &&
      h(
        "p.said",
        {},
        `“${taken.name}” exists already.`,
        button("Replace it", () => save(true), { id: "replace", class: "small" }),
      ),
  );
}

/** @param {ListedScenario} scenario */
function putBack({ name, note, args }) {
  const restore = () => {
    write(
      "save_scenario",
      () => ({ ...args, name, note }),
      () => update({ said: `“${name}” is back.` }),
    );
    focusSoon("#scenario-name");
  };
  return args && button("Put it back", restore, { class: "small" });
}

/** @param {ListedScenario[]} all */
function list(all) {
  if (!all.length) return h("p.empty", {}, "None is saved in this market yet.");
  return h("ul.rows.saved", { id: "saved" }, all.map(row));
}

/** @param {ListedScenario} scenario */
function row({ name, note, summary, args, totals, problem }) {
  const open = () => {
    set({ editing: null, placing: null });
    if (args) commit({ ...scenarioOf(args), budget: null });
    dialog.close();
  };
  const remove = () => {
    write(
      "delete_scenario",
      () => ({ market: state.view.market, name }),
      (deleted) =>
        update({ said: `Deleted “${name}”.`, deleted: deleted.problem ? null : deleted }),
    );
    focusSoon("#scenario-name");
  };
  return h(
    "li",
    { key: name },
    h(
      "div.row",
      {},
      h(
        "span.naming",
        {},
        h("strong.name", { title: name }, name),
        h("span.hint", { title: note }, [summary, note].filter(Boolean).join(" · ")),
      ),
      totals && h("span.figures", {}, amount(totals.revenue), h("span.hint", {}, "a year")),
      button("Open", open, { class: "small", off: !!problem, "aria-label": `Open ${name}` }),
      offers("delete_scenario") && iconButton("bin", `Delete ${name}`, remove, { off: saved.busy }),
    ),
    problem && h("p.refusal", {}, problem),
  );
}
