// Shows the section that the address names, and draws its charts while it is shown.
"use strict";

const chartData = JSON.parse(document.getElementById("charts").textContent);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let shown = null;
let drawn = [];

function draw() {
  drawn.forEach(chart => chart.destroy());
  drawn = [];
  Chart.defaults.color = colour("muted");
  Chart.defaults.borderColor = colour("line");
  for (const canvas of shown?.querySelectorAll("canvas") ?? []) {
    const data = chartData[canvas.dataset.chart];
    drawn.push(new Chart(canvas, charts[data.kind](data, shown)));
  }
}

function show() {
  if (shown) shown.hidden = true;
  shown = document.getElementById(location.hash.slice(1))?.closest("section") ?? document.querySelector("section");
  if (!shown) return;
  shown.hidden = false;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === "#" + (shown.dataset.nav ?? shown.id) ? "page" : null;
  }
  document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest" });
  draw();
  scrollTo(0, 0);
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  draw();
}

document.getElementById("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
prefersDark.onchange = () => setTheme(prefersDark.matches);
document.querySelectorAll("select").forEach(select => { select.onchange = draw; });
addEventListener("hashchange", show);
setTheme(prefersDark.matches);
show();
