// Each model's losses, epoch by epoch.

/** A log that was appended to holds an epoch twice if training went back; the later one counts. */
function latestRun(rows) {
  const run = [];
  for (const row of rows) {
    while (run.length > 0 && run.at(-1).epoch >= row.epoch) run.pop();
    run.push(row);
  }
  return run;
}

function trainingCharts(kind, rows, nameOf) {
  const runs = [...groupBy(rows, (row) => row.model).values()].map(latestRun);
  const curves = (field, suffix = "") =>
    runs.map((run, index) => ({
      name: nameOf(run[0].model) + suffix,
      colour: seriesColour(index),
      dashed: suffix !== "",
      points: run.filter((row) => field in row).map((row) => ({ x: row.epoch, value: row[field] })),
    })).filter(({ points }) => points.some((point) => point.value !== 0));
  const xTicks = roundTicks([0, 5, ...runs.map((run) => run.at(-1).epoch)]);
  const chart = (what, series) =>
    series.length > 0 && lineChart({ title: `${kind} ${what}`, series, xTitle: "epoch", xTicks });
  return [
    chart("loss", [...curves("loss"), ...curves("validation_loss", ", held out")]),
    chart("KL", curves("kl")),
  ];
}

function trainingSection(rows, nameOf) {
  // The losses of different kinds of model cannot be compared.
  const byKind = [...groupBy(rows, (row) => row.kind ?? "")];
  return section("training", "Training",
    "Means over each epoch, in nats. A KL near 0 means that the model ignores its latent vector.",
    html("div.panels", byKind.map(([kind, own]) => trainingCharts(kind, own, nameOf))));
}
