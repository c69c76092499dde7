// The offline base map: tiles of Natural Earth outlines, drawn by painter.js.

const dark = matchMedia("(prefers-color-scheme: dark)");
let painter;
let batch = null;

function ask(request) {
  painter ??= new Worker(new URL("painter.js", import.meta.url));
  const { port1, port2 } = new MessageChannel();
  painter.postMessage(request, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      (data instanceof Error ? reject : resolve)(data);
    };
  });
}

/** A view's tiles go together, so that the browser draws one frame for them and not one each. */
async function paint(tile) {
  batch ??= {
    tiles: [],
    pictures: Promise.resolve().then(() => {
      const { tiles } = batch;
      batch = null;
      return ask(tiles);
    }),
  };
  const number = batch.tiles.push(tile) - 1;
  return (await batch.pictures)[number];
}

/** Name, latitude, longitude and area of each country, largest first. */
export const countryLabels = () => ask(null);

export const Outlines = L.GridLayer.extend({
  options: { attribution: '<a href="https://www.naturalearthdata.com/">Natural Earth</a>' },

  initialize(options) {
    L.GridLayer.prototype.initialize.call(this, options);
    dark.addEventListener("change", () => this.redraw());
  },

  createTile({ x, y, z }, done) {
    const canvas = document.createElement("canvas");
    const pixels = (canvas.width = canvas.height = L.Browser.retina ? 512 : 256);
    paint({ x, y, z, pixels, dark: dark.matches }).then(
      (picture) => {
        canvas.getContext("2d", { willReadFrequently: true }).drawImage(picture, 0, 0);
        picture.close();
        done(null, canvas);
      },
      (error) => done(error, canvas),
    );
    return canvas;
  },
});
