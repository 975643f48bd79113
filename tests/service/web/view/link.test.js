import assert from "node:assert/strict";
import { test } from "node:test";
import { hashOf } from "../../../../service/web/static/js/view/link.js";
import {
  addedIds,
  argsOf,
  blankView,
  viewOf,
} from "../../../../service/web/static/js/view/view.js";

const SHOP = { type: "shop", lat: 41.5, lon: -93.6 };
const hash = (changes) => hashOf({ ...blankView("riverton"), ...changes });
const keys = (changes) => Object.fromEntries(new URLSearchParams(hash(changes).slice(1)));

test("a link says only what differs from a blank view", () => {
  assert.equal(hash({}), "#v=1&market=riverton&mode=demand");
});

test("a plain scenario is written in format 1's readable shorthand", () => {
  const view = {
    add: [{ ...SHOP, size: 1.5 }],
    remove: ["s2", "s3"],
    scales: [{ dc: "east", category: "*", factor: 2 }],
    budget: 5e6,
  };
  assert.equal(
    hash(view),
    "#v=1&market=riverton&mode=demand&scn=shop@41.5,-93.6@1.5&closed=s2,s3&cap=east:*%3D2&budget=5000000",
  );
});

test("each assumption has its own place, and those not set are left empty", () => {
  assert.equal(keys({ assumptions: { beta: 1.5, child_boost: 0 } }).p, ",,0,,,1.5,,,,");
});

test("a budget of nothing is still a budget", () => {
  assert.equal(keys({ budget: 0 }).budget, "0");
});

test("a name is kept whatever it holds", () => {
  const name = "a@b & c=d+e #1 100% 甘い";
  assert.equal(keys({ add: [{ ...SHOP, name }] }).scn, `shop@41.5,-93.6@@@${name}`);
});

for (const own of [{ name: "a|b" }, { id: "7" }, { rent: 0 }, { cost: 9e4 }, { dc: "east" }]) {
  test(`a store with ${JSON.stringify(own)} does not fit the shorthand, and goes as JSON`, () => {
    const add = [SHOP, { ...SHOP, ...own }];
    assert.equal(keys({ add }).scn, undefined);
    assert.deepEqual(JSON.parse(keys({ add }).stores), add);
  });
}

test("ids that hold a separator go as JSON", () => {
  const [remove, scales] = [["b,1"], [{ dc: "a:b", category: "bread", factor: 0 }]];
  const found = keys({ remove, scales });
  assert.deepEqual([JSON.parse(found.shut), JSON.parse(found.scales)], [remove, scales]);
  assert.deepEqual([found.closed, found.cap], [undefined, undefined]);
});

test("the screening view has keys of its own", () => {
  const view = { screen: "open", weights: { pop: 1, age: 0 }, like: ["a", "b"], unserved: true };
  const { screen, w, like, free } = keys(view);
  assert.deepEqual([screen, w, like, free], ["open", "pop:1,age:0", "a,b", "1"]);
});

test("what the server read from a link becomes a view, with the usual for the rest", () => {
  const add = [{ ...SHOP, segments: [], name: null }];
  const args = { market: "riverton", beta: 1.5, alpha: null, add, remove: [], capacity_scale: [] };
  const view = viewOf({ args, view: { mode: null, selected: "z01", competitors: false } });
  assert.deepEqual([view.mode, view.selected, view.competitors], ["demand", "z01", false]);
  assert.deepEqual(argsOf(view), { market: "riverton", beta: 1.5, add: [SHOP] });
});

test("a proposed store with no id takes the next that no store has", () => {
  const ids = addedIds({ stores: [{ id: "new-0" }] }, [SHOP, { ...SHOP, id: "new-2" }, SHOP]);
  assert.deepEqual(ids, ["new-1", "new-2", "new-3"]);
});
