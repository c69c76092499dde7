// The evaluation form's map: each box drawn on it becomes a line among the areas.
import { byId } from "../dom.js";
import { createMap } from "../map/base.js";
import { AREA_STYLE, boxOf, drawBoxes } from "./drawing.js";

if (byId("area-map")) {
  const map = createMap(byId("area-map"), { label: "Map on which to draw areas", zoom: 1, scrollWheelZoom: false });
  let drawn = 0;
  drawBoxes(map, byId("draw"), (bounds) => {
    L.rectangle(bounds, AREA_STYLE).addTo(map);
    byId("areas").value = `${byId("areas").value.trim()}\nArea ${++drawn}=${boxOf(bounds)}`.trim();
  });
}
