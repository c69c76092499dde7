// The offline base map: Natural Earth outlines drawn into canvas tiles.
// scripts/derive_outlines.py writes the files and describes their format.

const FINE_FROM_ZOOM = 6;
const COLOURS = {
  light: { water: "#cfe3ec", land: "#f7f6f0", rivers: "#b5d3e2", provinces: "#cdc7c0", borders: "#8f8890" },
  dark: { water: "#101c24", land: "#263035", rivers: "#1b3443", provinces: "#434f55", borders: "#7d8a91" },
};
const dark = matchMedia("(prefers-color-scheme: dark)");
const files = {};

function decode(line) {
  const points = [];
  const at = [0, 0];
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 0, value = 0, shift = 0; i < line.length; i++) {
    const bits = line.charCodeAt(i) - 63;
    value |= (bits & 31) << shift;
    shift += 5;
    if (bits >= 32) continue;
    const axis = points.length & 1;
    points.push((at[axis] += value & 1 ? ~(value >> 1) : value >> 1));
    box[axis] = Math.min(box[axis], at[axis]);
    box[axis + 2] = Math.max(box[axis + 2], at[axis]);
    value = shift = 0;
  }
  return { points: Int32Array.from(points), box };
}

/** "coarse" or "fine", fetched and decoded once. */
export function outlines(name) {
  return (files[name] ??= fetch(new URL(`../../map/${name}.json`, import.meta.url))
    .then((reply) => reply.json())
    .then((file) => {
      for (const [layer, lines] of Object.entries(file.layers)) file.layers[layer] = lines.map(decode);
      return file;
    })
    .catch((error) => {
      delete files[name];
      throw error;
    }));
}

function draw(canvas, { size, layers }, { x, y, z }) {
  const pen = canvas.getContext("2d");
  const colours = COLOURS[dark.matches ? "dark" : "light"];
  const side = size / 2 ** z;
  const [left, top, scale] = [x * side, y * side, canvas.width / side];
  for (const [layer, shapes] of Object.entries(layers)) {
    if (layer === "provinces" && z < 3) continue;
    pen.beginPath();
    for (const { points, box } of shapes) {
      if (box[2] < left || box[0] > left + side || box[3] < top || box[1] > top + side) continue;
      pen.moveTo((points[0] - left) * scale, (points[1] - top) * scale);
      for (let i = 2; i < points.length; i += 2) pen.lineTo((points[i] - left) * scale, (points[i + 1] - top) * scale);
    }
    if (layer === "land" || layer === "lakes") {
      pen.fillStyle = layer === "land" ? colours.land : colours.water;
      pen.fill("evenodd");
    } else {
      pen.strokeStyle = colours[layer];
      pen.lineWidth = (canvas.width / 256) * (layer === "borders" && z > 3 ? 1.4 : 1);
      pen.stroke();
    }
  }
}

export const Outlines = L.GridLayer.extend({
  options: { attribution: '<a href="https://www.naturalearthdata.com/">Natural Earth</a>' },

  initialize(options) {
    L.GridLayer.prototype.initialize.call(this, options);
    dark.addEventListener("change", () => this.redraw());
  },

  createTile(tile, done) {
    const canvas = document.createElement("canvas");
    canvas.width = canvas.height = L.Browser.retina ? 512 : 256;
    outlines(tile.z < FINE_FROM_ZOOM ? "coarse" : "fine").then(
      (file) => {
        if (canvas.isConnected) draw(canvas, file, tile);
        done(null, canvas);
      },
      (error) => done(error, canvas),
    );
    return canvas;
  },
});
