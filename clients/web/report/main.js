const report = JSON.parse(document.getElementById("data").textContent);
document.title = `${report.title} · Takens`;
fill(
  document.querySelector("main"),
  element("h1", report.title),
  element("p.verdict", report.verdict),
  element("section.card", element("table", report.facts.map(({ name, text }) => element("tr", element("th", name), element("td", text))))),
  report.analysis ? analysisSections(report) : backtestSections(report),
);
