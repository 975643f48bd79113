import assert from "node:assert/strict";
import { test } from "node:test";
import {
  changed,
  redone,
  startHistory,
  undone,
} from "../../../../service/web/static/js/view/history.js";
import { BASELINE, blankView } from "../../../../service/web/static/js/view/view.js";

const START = startHistory(blankView("riverton"));
const edit = (history, changes, control) =>
  changed(history, { ...history.view, ...changes }, control);

test("undo steps back through the work, and redo forward again", () => {
  const both = edit(edit(START, { remove: ["b1"] }), { budget: 5e5 });
  assert.deepEqual(undone(both).view, { ...START.view, remove: ["b1"] });
  assert.deepEqual(undone(undone(both)).view, START.view);
  assert.deepEqual(redone(redone(undone(undone(both)))).view, both.view);
});

test("with nothing to undo or redo, nothing changes", () => {
  assert.equal(undone(START), START);
  assert.equal(redone(START), START);
});

test("a layer or a selection is no step, and undo leaves it on show", () => {
  const looked = edit(edit(START, { remove: ["b1"] }), { mode: "share", selected: "z01" });
  assert.equal(looked.undos.length, 1);
  assert.deepEqual(undone(looked).view, { ...START.view, mode: "share", selected: "z01" });
});

test("new work ends redo, but a change of layer does not", () => {
  const back = undone(edit(START, { remove: ["b1"] }));
  assert.deepEqual(edit(back, { budget: 1e6 }).redos, []);
  assert.deepEqual(redone(edit(back, { mode: "share" })).view.remove, ["b1"]);
});

test("a reset can be undone", () => {
  const work = edit(START, { remove: ["b1"], assumptions: { beta: 1.5 }, like: ["cell"] });
  assert.deepEqual(undone(edit(work, BASELINE)).view, work.view);
});

const slide = (history, beta) => edit(history, { assumptions: { beta } }, "beta");

test("consecutive changes of one control are one step", () => {
  assert.deepEqual(undone([1.1, 1.2, 1.3].reduce(slide, START)).view, START.view);
});

test("another change or an undo comes between two changes of one control", () => {
  const interrupted = slide(edit(slide(START, 1.1), { remove: ["b1"] }), 1.2);
  assert.deepEqual(undone(interrupted).view.assumptions, { beta: 1.1 });
  const afterUndo = slide(undone(slide(START, 1.1)), 1.2);
  assert.deepEqual(undone(afterUndo).view, START.view);
});

test("undoing a change of market brings back the whole of its view", () => {
  const left = edit(START, { remove: ["b1"], selected: "z01" });
  assert.deepEqual(undone(changed(left, blankView("atlanta"))).view, left.view);
});

test("the first view of a page cannot be undone", () => {
  assert.deepEqual(changed(startHistory(blankView("")), START.view).undos, []);
});

test("the last 200 steps are kept", () => {
  let history = START;
  for (let budget = 1; budget <= 250; budget += 1) history = edit(history, { budget });
  for (let step = 0; step < 250; step += 1) history = undone(history);
  assert.equal(history.view.budget, 50);
});
