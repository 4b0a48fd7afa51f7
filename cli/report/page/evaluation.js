// A table for each protocol, with intervals.

const protocolCaptions = new Map(Object.entries({
  pool: "Each article against all test comments",
  unshared: "Only comments that share no word with the article",
  candidates: "Each article with up to 200 candidates",
  generative: "Overlap with up to five real comments",
  topics: "Coherence and diversity of ten words a topic, and an upper bound on perplexity",
  replies: "Likelihood of the test responses, and variety among five replies",
  linked: "Each article against other articles' comments; those on a linked one are correct",
}));
const lowerIsBetter = /^(mr|perplexity|bound|zipf|first_.*)$/;

function systemName({ model, scorer }, nameOf) {
  return [model === undefined ? "chance" : nameOf(model), scorer].filter(Boolean).join(", ");
}

/** `ticks` spans the column, so that its intervals can be compared by eye. */
function estimateCell(estimate, ticks) {
  if (!estimate) return html("td.note", "–");
  const { value, low, high } = estimate;
  const fixed = (number) => number.toFixed(value >= 100 ? 0 : value >= 2 ? 2 : 3);
  const at = scale(ticks, 0, 100);
  return html("td", html("b", fixed(value)),
    html("small", low === high ? "\u00a0" : `${fixed(low)}–${fixed(high)}`),
    html("span.interval", { style: `--low:${at(low)}%;--high:${at(high)}%;--at:${at(value)}%` }));
}

function protocolTable(protocol, rows, nameOf) {
  const metrics = distinct(rows.flatMap((row) => Object.keys(row.metrics)));
  const ticks = metrics.map((metric) => {
    const estimates = rows.map((row) => row.metrics[metric]).filter(Boolean);
    return roundTicks([0, ...estimates.flatMap(({ low, high }) => [low, high])]);
  });
  const heading = (text) => html("th", { scope: "col" }, text, lowerIsBetter.test(text) && " ↓");
  const line = (row) =>
    html(row.model === undefined ? "tr.chance" : "tr",
      html("th", { scope: "row" }, systemName(row, nameOf)),
      metrics.map((metric, m) => estimateCell(row.metrics[metric], ticks[m])),
      html("td.note", whole(row.items)));
  return html("figure.card",
    html("figcaption", protocol, html("span.note", protocolCaptions.get(protocol))),
    html("div.scrolls", { tabindex: 0, role: "group", "aria-label": protocol },
      html("table",
        html("thead", html("tr", ["system", ...metrics, "items"].map(heading))),
        html("tbody", rows.map(line)))));
}

function evaluationSection(allRows, training, nameOf) {
  // Several runs of `evaluate` each print the row for chance.
  const rows = [...groupBy(allRows, JSON.stringify).values()].map(([first]) => first);
  const byProtocol = groupBy(rows, (row) => row.protocol);
  return section("evaluation", "Evaluation",
    "Under each figure is its 95% bootstrap interval. An arrow marks where lower is better.",
    html("div.panels", pairShareFigures(byProtocol, training)),
    firstPlacesFigure(byProtocol.get("candidates") ?? [], nameOf),
    html("div.tables", [...byProtocol].map(([name, own]) => protocolTable(name, own, nameOf))));
}
