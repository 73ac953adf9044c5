for (const stepper of document.querySelectorAll("[data-steps]")) {
  const steps = JSON.parse(stepper.dataset.steps);
  const cells = stepper.querySelectorAll("td");
  const [slider, label, back, play, next] = ["input", "output", "[name=back]", "[name=play]", "[name=next]"].map(
    (selector) => stepper.querySelector(selector),
  );
  const first = Array.from(cells, (cell) => cell.dataset.cell);
  let timer = null;

  const show = (wanted) => {
    const step = Math.max(0, Math.min(wanted, steps.length));
    const contents = first.slice();
    for (const [, changes] of steps.slice(0, step)) for (const [place, text] of changes) contents[place] = text;
    const changed = new Set(step ? steps[step - 1][1].map(([place]) => place) : []);
    cells.forEach((cell, place) => {
      if (cell.dataset.cell !== contents[place]) cell.dataset.cell = contents[place];
      cell.classList.toggle("changed", changed.has(place));
    });
    slider.value = step;
    label.textContent = step ? `${step} of ${steps.length}: ${steps[step - 1][0]}` : "start";
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  const advance = () => (slider.valueAsNumber < steps.length ? show(slider.valueAsNumber + 1) : pause());

  slider.oninput = () => show(slider.valueAsNumber);
  back.onclick = () => show(slider.valueAsNumber - 1);
  next.onclick = advance;
  play.onclick = () => {
    if (timer !== null) return pause();
    if (slider.valueAsNumber === steps.length) show(0);
    play.textContent = "Pause";
    timer = setInterval(advance, steps.length > 100 ? 100 : 400);
  };
  show(0);
}
