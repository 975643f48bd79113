import assert from "node:assert/strict";
import { test } from "node:test";
import { hashOf } from "../../../../service/web/static/js/view/link.js";
import { marking, rulesOf, withRules } from "../../../../service/web/static/js/view/rules.js";
import { blankView } from "../../../../service/web/static/js/view/view.js";

const view = (changes) => ({ ...blankView("riverton"), ...changes });

test("a limit of 0 is a rule, and a blank is none", () => {
  const { rules } = withRules(view({}), { max_picks: 0, exclude: [], max_store_loss: null });
  assert.deepEqual(rules, { max_picks: 0 });
  assert.equal(withRules(view({ rules }), { max_picks: null }).rules, null);
});

test("budgets by year set the total and the goal", () => {
  const next = withRules(view({ budget: 5 }), { yearly_budgets: [1, 2] });
  assert.deepEqual([next.budget, next.objective], [3, "npv"]);
});

test("excluding a zone releases what was required in it, and the reverse", () => {
  const required = { require: ["shop@z1", "shop@z2"] };
  const excluded = marking(required, "z1", "exclude");
  assert.deepEqual(excluded, { require: ["shop@z2"], exclude: ["z1"] });
  assert.deepEqual(marking(excluded, "kiosk@z1", "require").exclude, []);
});

test("a candidate's id is never taken for a zone", () => {
  const rules = { imported_candidates: true, require: ["a@1"] };
  assert.deepEqual(marking(rules, "1", "exclude").require, ["a@1"]);
});

test("a store that the scenario closes is no longer one that may close", () => {
  const rules = { may_close: ["b1"], min_closures: 1 };
  assert.deepEqual(rulesOf(view({ rules })), rules);
  assert.ok(!hashOf(view({ rules, remove: ["b1"] })).includes("rules"));
});
