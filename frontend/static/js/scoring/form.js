import { byId } from "../dom.js";

const form = byId("run");
const { built_in, predicted, release, gold, split } = form.elements;

function offer(field, wanted) {
  field.closest(".field").hidden = !wanted;
  if (field.type === "file") [field.disabled, field.required] = [!wanted, wanted && !field.dataset.kept];
}

function offerWhatFits() {
  offer(predicted, !built_in.value);
  offer(gold, release.value === "*file");
  offer(split, release.value && release.value !== "*file");
}

form.addEventListener("change", offerWhatFits);
addEventListener("pageshow", offerWhatFits);
offerWhatFits();
