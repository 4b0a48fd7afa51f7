// Replies that a model wrote, each word shaded by its gate.

/** The words come without the casing and spacing of the text, so each is looked up in it. */
function shadedByGate({ text, words = [] }) {
  const parts = [];
  let rest = text;
  for (const word of words) {
    const found = new RegExp(word.text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "iu").exec(rest);
    if (!found) continue;
    const attributes = { style: `--gate:${word.gate}`, title: `gate ${percent(word.gate)}` };
    parts.push(rest.slice(0, found.index), html("span.gated", attributes, found[0]));
    rest = rest.slice(found.index + found[0].length);
  }
  return [parts, rest];
}

function promptCard({ prompt, replies, no_known_words, prompt_cut }) {
  const reply = (one) =>
    html("li.scored", html("span.score", one.score.toFixed(1)),
      html("p.text", { dir: "auto" }, shadedByGate(one)));
  return html("article.card",
    html("p.text.prompt", { dir: "auto" }, prompt),
    no_known_words && html("p.note", "The model knows none of its words."),
    prompt_cut && html("p.note", "The model read only its start."),
    replies.length > 0 && [html("p", machineMade()), html("ol.replies", replies.map(reply))]);
}

function repliesSection(prompts, omitted) {
  const gated = prompts.some(({ replies }) => replies.some((reply) => reply.words));
  const swatch = (gate) => html("span.gated", { style: `--gate:${gate}` }, percent(gate));
  return section("replies", "Replies",
    ["A model wrote these, and they may be untrue: they are for a person to review. " +
      "A score is a log-probability.", leftOut(omitted)],
    gated && html("p.chips",
      html("span.note", "The gate, or the chance that a word is drawn from the topics"),
      [0, 0.25, 0.5, 0.75, 1].map(swatch)),
    html("div.panels", prompts.map(promptCard)));
}
