// Shows the controls, and opens the section that a link points to.
{
  document.querySelectorAll(".needs-script").forEach((each) => (each.hidden = false));
  const unfold = (hash) =>
    document.getElementById(hash.slice(1))?.querySelector(":scope > details")?.setAttribute("open", "");
  for (const link of document.querySelectorAll("#findings a")) {
    link.addEventListener("click", () => unfold(link.hash));
  }
  unfold(location.hash);
}
