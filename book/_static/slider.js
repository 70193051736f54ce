// Turns each .slider into a range control that swaps its figure's picture.
// The frames are in the page, so this needs no kernel and no network.
document.addEventListener("DOMContentLoaded", () => {
  for (const holder of document.querySelectorAll(".slider")) {
    const { label, values, start, frames } = JSON.parse(holder.dataset.slider);
    const picture = holder.closest("figure").querySelector("img");
    const still = picture.src;
    const range = Object.assign(document.createElement("input"), {
      type: "range", min: 0, max: frames.length - 1, value: start,
    });
    const reading = document.createElement("output");
    const show = () => {
      const index = range.valueAsNumber;
      picture.src = index === start ? still : `data:image/png;base64,${frames[index]}`;
      reading.value = values[index];
      range.setAttribute("aria-valuetext", values[index]);
    };
    range.addEventListener("input", show);
    addEventListener("pageshow", () => setTimeout(show)); // after Back has restored the thumb
    picture.closest("a")?.replaceWith(picture); // the link would open the starting frame
    holder.append(label, range, reading);
    show();
  }
});
