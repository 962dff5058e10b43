// Steps the picture through time.
{
  const picture = document.getElementById("picture"), steps = JSON.parse(picture.dataset.steps);
  const [play, back, slider, forth, when] =
    ["play", "back", "step", "forth", "when"].map((id) => document.getElementById(id));
  const numbers = (text) => text.split(" ").map(Number);
  const PAUSE = 450, last = steps.length - 1;
  let playing = null;

  function show(step) {
    step = Math.min(Math.max(step, 0), last);
    slider.value = step;
    when.textContent = slider.ariaValueText = steps[step];
    for (const each of picture.querySelectorAll(".counts")) {
      each.textContent = JSON.parse(each.dataset.counts)[step];
    }
    for (const line of picture.querySelectorAll("[data-link]")) {
      const [, , first, live] = numbers(line.dataset.link);
      line.classList.toggle("later", step < first);
      line.classList.toggle("ended", step >= first && !((live >> step) & 1));
    }
    for (const dot of picture.querySelectorAll("[data-node]")) {
      const radius = numbers(dot.dataset.radii)[step];
      dot.classList.toggle("later", step < dot.dataset.first);
      dot.classList.toggle("alone", !radius);
      dot.transform.baseVal.getItem(1).setScale(radius || 2.5, radius || 2.5);
    }
  }

  function stop() {
    clearInterval(playing);
    playing = null;
    play.textContent = "Play";
  }

  function move(by) {
    stop();
    show(slider.valueAsNumber + by);
  }

  if (slider) {
    slider.addEventListener("input", () => move(0));
    back.addEventListener("click", () => move(-1));
    forth.addEventListener("click", () => move(1));
    play.addEventListener("click", () => {
      if (playing) return stop();
      show(slider.valueAsNumber === last ? 0 : slider.valueAsNumber + 1);
      play.textContent = "Pause";
      playing = setInterval(
        () => (slider.valueAsNumber === last ? stop() : show(slider.valueAsNumber + 1)), PAUSE);
    });
    document.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTaken = event.altKey || event.metaKey || event.target.matches("input, .scroll");
      if (by && !isTaken) move(by);
    });
  }
}
