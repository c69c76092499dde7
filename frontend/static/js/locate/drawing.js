import { viewBox } from "../map/base.js";

export const AREA_STYLE = { color: "#0b8f80", weight: 2, fillOpacity: 0.08, interactive: false };

/** Bounds as "west,south,east,north". */
export const boxOf = (bounds) => viewBox({ getBounds: () => bounds });

/** After a press of the button, the next drag on the map draws a box and calls `done(bounds)`. */
export function drawBoxes(map, button, done) {
  const surface = map.getContainer();
  let corner, outline;
  const arm = (on) => {
    button.ariaPressed = on;
    surface.classList.toggle("drawing", on);
    map.dragging[on ? "disable" : "enable"]();
  };
  const bounds = (event) => L.latLngBounds(corner, map.mouseEventToLatLng(event));
  button.addEventListener("click", () => arm(button.ariaPressed !== "true"));
  surface.addEventListener("pointerdown", (event) => {
    if (button.ariaPressed !== "true" || event.target.closest(".leaflet-control")) return;
    surface.setPointerCapture(event.pointerId);
    corner = map.mouseEventToLatLng(event);
    outline = L.rectangle(bounds(event), AREA_STYLE).addTo(map);
  });
  surface.addEventListener("pointermove", (event) => corner && outline.setBounds(bounds(event)));
  surface.addEventListener("pointerup", (event) => {
    if (!corner) return;
    const drawn = bounds(event);
    outline.remove();
    corner = null;
    if (drawn.getWest() === drawn.getEast()) return;
    arm(false);
    done(drawn);
  });
}
