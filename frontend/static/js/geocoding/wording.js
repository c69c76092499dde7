// How places and choices read on the page.

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function kilometres(km) {
  if (km < 0.995) return `${Math.round(km * 1000)} m`;
  return `${km.toLocaleString("en", { maximumFractionDigits: km < 10 ? 1 : 0 })} km`;
}

/** As the flag's button has it. An imported corpus may have flags of its own. */
export const flagName = (flag) =>
  document.querySelector(`[data-flag="${CSS.escape(flag)}"]`)?.firstChild.textContent.trim() ??
    flag.replaceAll("_", " ");

/** In the message's language, where the gazetteer knows the name in it. */
export const nameOf = (place) =>
  place.display_name || place.name || `Place ${place.osm_id ?? place.id ?? "as imported"}`;

/** What the place lies in. */
export const within = ({ hierarchy, name }) => hierarchy.replace(name, "").replace(/^, /, "");

function drawing({ lat, lon, radius_km, geometry }) {
  const kind = radius_km ? `Circle of ${kilometres(radius_km)}` : "Pin";
  const shape = geometry && (geometry.type.endsWith("Polygon") ? "Area" : "Line");
  return `${shape || kind} at ${lat.toFixed(3)}, ${lon.toFixed(3)}`;
}

// Keeps a right-to-left name from taking the words after it along.
const isolated = (name) => (/[\u0590-\u08ff]/.test(name) ? `\u2068${name}\u2069` : name);

export function describe({ place, pin = null, stand_ins = [] }) {
  const parts = [
    place && [nameOf(place), ...within(place).split(", ")].filter(Boolean).map(isolated).join(", "),
    pin && drawing(pin),
    stand_ins.length && `Stand-ins: ${stand_ins.map(nameOf).map(isolated).join(", ")}`,
  ];
  return parts.filter(Boolean).join(" · ") || "None is right";
}

export const details = (place) =>
  [place.feature_type, place.population > 0 && `pop. ${place.population.toLocaleString("en")}`].filter(Boolean).join(
    " · ",
  );

export const when = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" }) + " UTC";

const regions = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
export const countryName = (code) => (/^[A-Z]{2}$/.test(code) && regions.of(code)) || code;

/** Every country that the browser can name, as [name, ISO code] in order of name. */
export function countries() {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const current = (code) => regions.of(code) && new Intl.Locale("en", { region: code }).region === code;
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  return codes
    .filter((code) => !/EU|EZ|QO|UN|XA|XB|ZZ/.test(code) && current(code))
    .map((code) => [regions.of(code), code])
    .sort(([a], [b]) => a.localeCompare(b));
}

/** The name and address of the place's record. Null for one added on this site. */
export function sourceOf({ geonames_id, osm_id }) {
  if (geonames_id) return { name: "GeoNames", url: `https://www.geonames.org/${geonames_id}` };
  const isOsm = /^(node|way|relation)\/\d+$/.test(osm_id);
  return isOsm ? { name: "OSM", url: `https://www.openstreetmap.org/${osm_id}` } : null;
}
