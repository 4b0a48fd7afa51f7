// The two figures of the commenting paper.

/** For each kind of model that was measured at several shares of the pairs, its estimates. */
function estimatesByShare(rows, metric, training) {
  const settings = new Map(training.map((epoch) => [epoch.model, epoch]));
  const points = rows
    .filter((row) => (row.scorer ?? "topic") === "topic" && row.metrics[metric])
    .map((row) => ({ ...settings.get(row.model), ...row.metrics[metric] }))
    .filter((point) => point.kind && "pair_share" in point)
    .sort((a, b) => a.pair_share - b.pair_share);
  return [...groupBy(points, (point) => point.kind)]
    .filter(([, own]) => own[0].pair_share < own.at(-1).pair_share);
}

/** Figure 1: how much the pairs matter. */
function pairShareFigures(byProtocol, training) {
  const views = [
    ["candidates", "recall@1", "200 candidates"],
    ["pool", "ndcg@10", "the whole pool"],
  ];
  return views.map(([protocol, metric, among]) => {
    const rows = byProtocol.get(protocol) ?? [];
    const kinds = estimatesByShare(rows, metric, training);
    if (kinds.length === 0) return null;
    const shares = distinct(kinds.flatMap(([, own]) => own.map((point) => point.pair_share)));
    shares.sort((a, b) => a - b);
    const series = kinds.map(([name, own], index) => ({
      name,
      colour: seriesColour(index),
      points: own.map((point) => ({ ...point, x: shares.indexOf(point.pair_share) })),
    }));
    const xTicks = [...shares.keys()];
    const chance = rows.find((row) => row.model === undefined)?.metrics[metric];
    if (chance) {
      const points = xTicks.map((x) => ({ x, value: chance.value }));
      series.push({ name: "chance", colour: "var(--faint)", dashed: true, points });
    }
    const xLabel = (x) => percent(shares[x]);
    const title = `${metric} among ${among}`;
    return lineChart({ title, series, xTitle: "share of the pairs", xTicks, xLabel });
  });
}

/** Figure 2: what kind of candidate each system puts first. */
function firstPlacesFigure(candidateRows, nameOf) {
  const kinds = ["correct", "plausible", "popular", "random"].map((name, index) => ({
    name,
    metric: name === "correct" ? "recall@1" : `first_${name}`,
    colour: seriesColour(index),
  }));
  const rows = candidateRows.filter((row) => kinds.every(({ metric }) => row.metrics[metric]));
  const part = (row, { name, metric, colour }) => {
    const share = row.metrics[metric].value;
    const title = `${name} ${percent(share)}`;
    const style = `width:${100 * share}%;background:${colour}`;
    return html("span", { style, title, role: "img", "aria-label": title },
      share >= 0.12 && `${Math.round(100 * share)}%`);
  };
  const bar = (row) => [
    html("bdi", systemName(row, nameOf)),
    html("div.bar", kinds.map((kind) => part(row, kind))),
  ];
  return rows.length > 0 &&
    html("figure.card", html("figcaption", "The kind of candidate ranked first"),
      html("div.bars", rows.map(bar)), legend(kinds));
}
