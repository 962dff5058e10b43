// Finds a node by its name or its mark, and tells its story. Names only ever become text nodes.
{
  const { names, nameEnds, nodes, times, steps, sides, directed } =
    JSON.parse(document.getElementById("nodes").textContent);
  const held = new Map(nodes.map((node) => [node.id, node]));
  const hasNext = nodes.some((node) => node.nextEvent ?? node.nextLink);
  const form = document.querySelector("#lookup form"), box = form.querySelector("input");
  const matches = document.getElementById("matches"), card = document.getElementById("node");
  const picture = document.getElementById("picture"), SVG = "http://www.w3.org/2000/svg";
  const OFFERED = 8;

  const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
  const rounded = (value) => Number(value.toPrecision(2)).toLocaleString("en");
  const chance = (p) =>
    p > 0.99 ? "over 99%" : p >= 0.01 ? `${rounded(100 * p)}%` : `1 in ${rounded(1 / Math.max(p, 1e-9))}`;
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

  // What was typed, shortened as a long name is.
  function sought() {
    const all = [...box.value];
    if (all.length <= 2 * nameEnds) return box.value;
    return [...all.slice(0, nameEnds), "…", ...all.slice(-nameEnds)].join("");
  }

  function make(tag, ...children) {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  }

  function shape(tag, attributes, ...children) {
    const element = document.createElementNS(SVG, tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    element.append(...children);
    return element;
  }

  function nameOf(id) {
    const name = make("bdi", names[id]);
    if (!held.has(id)) return name;
    return Object.assign(make("button", name), { type: "button", onclick: () => tell(id) });
  }

  function list(title, rows, say, note = "") {
    if (!rows?.length) return "";
    const items = rows.map(([id, value]) => make("li", nameOf(id), make("span", say(value))));
    return make("div", make("h4", title), make("ol", ...items), make("small", note));
  }

  function course(node) {
    const top = Math.max(...node.partners), across = 300 / (steps.length - 1);
    const points = (values) => values.map((n, step) => `${step * across},${114 - (96 * n) / top}`);
    const chart = shape("svg", { viewBox: "0 0 300 132", role: "img", "aria-label": "Partners over time" },
      shape("polygon", { points: ["0,114", ...points(node.partners), "300,114"].join(" ") }),
      shape("polyline", { points: points(node.live ?? node.partners).join(" ") }),
      shape("text", { x: 300, y: 12, "text-anchor": "end" }, top.toLocaleString("en")),
      shape("text", { x: 0, y: 129 }, steps[0]),
      shape("text", { x: 300, y: 129, "text-anchor": "end" }, steps.at(-1)));
    const key = node.live ? "The area is all so far, and the line those still linked." : "";
    return make("div", make("h4", "Partners over time"), chart, make("small", key));
  }

  function mark(id) {
    for (const line of picture.querySelectorAll("[data-link]")) {
      const ends = line.dataset.link.split(" ", 2).map(Number);
      line.classList.toggle("chosen", ends.includes(id));
    }
    for (const dot of picture.querySelectorAll("[data-node]")) {
      dot.classList.toggle("chosen", Number(dot.dataset.node) === id);
    }
  }

  function tell(id) {
    const node = held.get(id), partners = node.partners.at(-1);
    const kind = sides.length ? ` (${sides[node.side]})` : "";
    let story = `First linked: ${times[node.first[0][1]]}. Last active: ${times[node.last]}. `;
    story += `It has had ${count(partners, "partner")}`;
    story += node.events > partners ? `, in ${count(node.events, "event")}.` : ".";
    if (node.live) story += ` Still linked at the end: ${node.live.at(-1).toLocaleString("en")}.`;
    if (node.picked) {
      const newcomer = sides.length ? `new ${sides[1 - node.side]}` : "newcomer";
      story += ` By the law, the chance that the next ${newcomer} picks it first is ${chance(node.picked)}.`;
    }
    if (hasNext && !(node.nextEvent ?? node.nextLink)) story += " Its next partners are not on this page.";
    const next = node.nextEvent
      ? list("Likeliest next partners", node.nextEvent, chance,
        "By the event model: the chance that its next event is with each.")
      : list("Likeliest next partners", node.nextLink, chance,
        `By the growth law: the chance that its next new link ${directed ? "to" : "with"} an old node is ${directed ? "to" : "with"} each.`);
    const when = (time) => times[time];
    const past = steps.length > 1
      ? [course(node), next, list("First partners", node.first, when), list("Newest partners", node.latest, when)]
      : [next, list(partners > node.first.length ? "Some partners" : "Partners", node.first, () => "")];
    card.replaceChildren(
      make("h3", make("bdi", names[id]), kind), make("p", story),
      make("div", ...past,
        list("Most often with", node.most, (n) => count(n, "event"))));
    mark(id);
  }

  // The exact name, then those that equal, begin with or hold what was typed, whatever their case.
  function found() {
    const exact = sought(), typed = plain(exact);
    const tests = [(name) => name === exact, (name) => plain(name) === typed,
      (name) => plain(name).startsWith(typed), (name) => plain(name).includes(typed)];
    const ids = tests.flatMap((test) => [...held.keys()].filter((id) => test(names[id])));
    return [...new Set(typed ? ids : held.keys())].slice(0, OFFERED);
  }

  function offer() {
    const ids = found();
    matches.replaceChildren(...(ids.length ? ids.map(nameOf) : ["This page holds no such node."]));
    if (box.value && names[ids[0]] === sought()) return tell(ids[0]);
    card.replaceChildren();
    mark(null);
  }

  box.addEventListener("input", offer);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    found().slice(0, 1).forEach(tell);
  });
  for (const dot of picture.querySelectorAll("#real [data-node]")) {
    const id = Number(dot.dataset.node);
    if (!held.has(id)) continue;
    dot.append(shape("title", {}, names[id]));
    dot.classList.add("held");
    dot.addEventListener("click", () => {
      tell(id);
      card.scrollIntoView({ block: "nearest", behavior: "smooth" });
    });
  }
  offer();
}
