import assert from "node:assert/strict";
import { test } from "node:test";
import { BoxIndex } from "../../../../service/web/static/js/map/box-index.js";
import { fillShapes } from "../../../../service/web/static/js/map/raster.js";
import { shapesOf } from "../../../../service/web/static/js/map/shapes.js";

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
function someBox(size) {
  const [x, y] = [random(), random()];
  return [x, y, x + size * random(), y + size * random()];
}

test("the index finds the boxes that a look at all of them finds", () => {
  for (const count of [0, 1, 16, 17, 5000]) {
    const boxes = Array.from({ length: count }, () => someBox(0.05));
    const index = new BoxIndex(new Float64Array(boxes.flat()));
    for (const [left, top, right, bottom] of [[0, 0, 2, 2], someBox(0.3), someBox(0)]) {
      const meeting = boxes.flatMap((box, row) =>
        box[0] <= right && box[2] >= left && box[1] <= bottom && box[3] >= top ? [row] : [],
      );
      assert.deepEqual([...index.within([left, top, right, bottom])], meeting);
    }
    assert.equal(index.within([0, 0, 2, 2], 10).length, Math.min(count, 11));
  }
});

test("each sample takes the colour of the shape that a click there would pick", () => {
  const corners = Array.from({ length: 9 }, (_, x) =>
    Array.from({ length: 9 }, (_, y) => [x + 0.8 * random(), y + 0.8 * random()]),
  );
  const ring = (x, y, to = 1) =>
    [0, to, to, 0, 0].map((east, at) => corners[x + east][y + [0, 0, to, to, 0][at]]);
  const cells = Array.from({ length: 64 }, (_, at) => [ring(at % 8, at >> 3)]);
  const withHole = [ring(1, 1, 5), ring(3, 3)];
  const features = [...cells, withHole].map((coordinates) => ({
    geometry: { type: "Polygon", coordinates },
  }));
  const shapes = shapesOf(features);
  // The square lies inside the grid, and cuts through cells on every side.
  const [size, scale] = [240, 360 * 40];
  const [left, top] = [scale / 2 + 50, scale / 2 - 300];
  const samples = new Uint32Array(size * size);
  const colours = Uint32Array.from(features, (_, row) => row + 1);
  fillShapes(samples, shapes, colours, { left, top, scale, size });
  const picked = samples.map(
    (_, at) =>
      1 +
      shapes.at((left + (at % size) + 0.5) / scale, (top + Math.floor(at / size) + 0.5) / scale),
  );
  assert.deepEqual(samples, picked);
  assert.ok(!samples.includes(0), "no seam is left between neighbours");
  assert.ok(samples.includes(65) && samples.includes(3 * 8 + 3 + 1), "the hole shows its cell");
});
