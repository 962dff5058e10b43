// Draws each chart at the width of its place in the column.
{
  const notDrawn = document.currentScript.dataset.notDrawn;
  const WIDE = 450, MARGINS = 60, NARROWEST = 160;
  const charts = [...document.querySelectorAll(".chart")].map((holder) => {
    const text = holder.firstElementChild.textContent, spec = JSON.parse(text);
    holder.classList.toggle("wide", (spec.concat?.[0] ?? spec).width > WIDE);
    return { holder, text };
  });

  // A map or a matrix has a shape to keep.
  const hasShape = (spec, text) =>
    spec.width === spec.height || spec.projection || text.split('"axis": null').length > 2;

  async function fill(chart) {
    const spec = JSON.parse(chart.text), panels = spec.columns === 1 ? spec.concat : [spec];
    const canStretch = !hasShape(panels[0], chart.text) && panels.every((each) => each.width > 0);
    const width = Math.max(chart.room - MARGINS, NARROWEST);
    for (const panel of canStretch ? panels : []) {
      if (panel.height > 0) panel.height *= Math.min(Math.max(width / panel.width, 1), 1.25);
      panel.width = width;
    }
    chart.drawn?.finalize();
    chart.drawn = await vegaEmbed(chart.holder, spec, { renderer: "svg", actions: false });
    // Only now is it known how much the axes and the legend take.
    const spare = chart.room - chart.holder.querySelector("svg").getAttribute("width");
    if (canStretch && (spec.mark || spec.layer) && Math.abs(spare) > 10) {
      await chart.drawn.view.width(Math.max(width + spare, NARROWEST)).runAsync();
    }
  }

  // Returns a function that folds them again.
  function unfold() {
    const folded = [...document.querySelectorAll("details:not([open])")];
    folded.forEach((each) => (each.open = true));
    return () => folded.forEach((each) => (each.open = false));
  }

  async function draw() {
    const fold = unfold();
    charts.forEach((chart) => (chart.room = chart.holder.clientWidth));
    fold();
    const isFolded = (chart) => !!chart.holder.closest("details:not([open])");
    for (const chart of [...charts].sort((a, b) => isFolded(a) - isFolded(b))) {
      // Each waits its turn, so that the page answers while the folded ones are drawn.
      await new Promise((resume) => setTimeout(resume));
      try {
        await fill(chart);
      } catch (error) {
        console.error(error);
        const line = Object.assign(document.createElement("p"), { className: "caution" });
        line.textContent = notDrawn;
        chart.holder.replaceWith(line);
      }
    }
  }

  let drawing = draw(), width = document.body.clientWidth, waiting;
  addEventListener("resize", () => {
    clearTimeout(waiting);
    waiting = setTimeout(() => {
      if (Math.abs(document.body.clientWidth - width) < 40) return;
      width = document.body.clientWidth;
      drawing = drawing.then(draw);
    }, 300);
  });
  addEventListener("beforeprint", () => addEventListener("afterprint", unfold(), { once: true }));
}
