// Line charts in SVG.

const seriesColour = (index) => `var(--series-${index % 6})`;

/** About five round numbers that cover `values`. */
function roundTicks(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const rough = (high - low || Math.abs(high) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, i) => +((first + i) * step).toPrecision(10));
}

const scale = (ticks, from, to) => (value) =>
  from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);

function legend(series) {
  const key = ({ colour, dashed }) => html(dashed ? "i.dashed" : "i", { style: `color:${colour}` });
  return html("ul.legend", series.map((one) => html("li", key(one), html("bdi", one.name))));
}

function seriesMarks({ name, colour, dashed, points }, x, y, xLabel) {
  const along = (field) => points.map((point) => `${x(point.x)},${y(point[field])}`);
  const band = () => [...along("low"), ...along("high").reverse()];
  const dot = (point) =>
    svg("circle", { cx: x(point.x), cy: y(point.value), r: 3 },
      svg("title", {}, `${name}, at ${xLabel(point.x)}: ${point.value}`));
  return svg("g", { class: dashed ? "series dashed" : "series", style: `color:${colour}` },
    "low" in points[0] && svg("polygon", { points: band().join(" ") }),
    svg("polyline", { points: along("value").join(" ") }),
    points.length <= (dashed ? 1 : 20) && points.map(dot));
}

/** A series is {name, colour, dashed, points: [{x, value, low, high}]}; the band is optional. */
function lineChart({ title, series, xTitle, xTicks, xLabel = String }) {
  const [left, right, top, bottom] = [52, 376, 8, 196];
  const points = series.flatMap((one) => one.points);
  const yTicks = roundTicks(points.flatMap((p) => [p.low ?? p.value, p.high ?? p.value]));
  const x = scale(xTicks, left, right);
  const y = scale(yTicks, bottom, top);
  const label = (text, at, height, anchor = "middle") =>
    svg("text", { x: at, y: height, "text-anchor": anchor }, text);
  const ends = ({ name, points: own }) => `${name} from ${own[0].value} to ${own.at(-1).value}`;
  const description = `${title}: ${series.map(ends).join("; ")}`;
  const chart = svg("svg", { viewBox: "0 0 400 236", role: "img", "aria-label": description },
    yTicks.map((tick) => svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) })),
    yTicks.map((tick) => label(tick, left - 8, y(tick) + 4, "end")),
    xTicks.map((tick) => label(xLabel(tick), x(tick), bottom + 18)),
    label(xTitle, (left + right) / 2, bottom + 35),
    series.map((one) => seriesMarks(one, x, y, xLabel)));
  return html("figure.card", html("figcaption", title), chart, legend(series));
}
