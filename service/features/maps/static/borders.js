// Zones' borders as plain GL lines. deck.gl's paths take an instance for each segment, which makes
// a frame several times slower where WebGL has no graphics card, as on a remote desktop.

/** The alpha is halved, since both neighbours draw a border. @param {number[]} color */
const borderShaders = ([red, green, blue, alpha = 255]) => ({
  vs: `#version 300 es
    in vec3 positions;
    in vec3 positions64Low;
    void main() {
      gl_Position = project_position_to_clipspace(positions, positions64Low, vec3(0.0));
    }`,
  fs: `#version 300 es
    precision highp float;
    out vec4 fragColor;
    void main() { fragColor = vec4(${red}, ${green}, ${blue}, ${alpha / 2}) / 255.0; }`,
});

/** @type {unknown} */
let Borders;

/** A layer class to stand in for a GeoJsonLayer's `polygons-stroke`. It takes one colour. */
export function borderLayerType() {
  const [{ Layer, project32 }, { Geometry, Model }] = ["deck", "luma"].map((name) =>
    Reflect.get(globalThis, name),
  );
  Borders ??= class extends Layer {
    static layerName = "Borders";

    initializeState() {}

    /** @param {{props: any, changeFlags: {dataChanged: unknown}}} update */
    updateState({ props, changeFlags }) {
      const color = props.getColor;
      if (!changeFlags.dataChanged && `${color}` === `${this.state.color}`) return;
      /** @type {number[]} */
      const ends = [];
      for (const { geometry } of props.data) {
        const ring = geometry.coordinates;
        for (let at = 1; at < ring.length; at++) {
          ends.push(ring[at - 1][0], ring[at - 1][1], 0, ring[at][0], ring[at][1], 0);
        }
      }
      const attributes = {
        positions: { size: 3, value: Float32Array.from(ends) },
        positions64Low: {
          size: 3,
          value: Float32Array.from(ends, (end) => end - Math.fround(end)),
        },
      };
      this.state.model?.destroy();
      const model = new Model(this.context.device, {
        ...this.getShaders({ ...borderShaders(color), modules: [project32] }),
        geometry: new Geometry({ topology: "line-list", attributes }),
      });
      this.setState({ model, color });
    }
  };
  return Borders;
}
