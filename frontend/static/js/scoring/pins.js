import { element } from "../dom.js";
import { beside } from "../map/base.js";

/** A labelled dot on the copy of the world that is in view. `tone` is "gold" or "predicted". */
export function pin(map, place, label, tone, permanent = true) {
  const dot = L.circleMarker(beside(place, map.getCenter().lng), { radius: 7, className: `dot-${tone}` });
  const [direction, down] = tone === "gold" ? ["top", -6] : ["bottom", 6];
  return dot.bindTooltip(element("span", {}, label), { permanent, direction, offset: [0, down] });
}
