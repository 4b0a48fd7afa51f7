// Articles, each with its suggested comments and why they fit.

function withWordsMarked(text, words) {
  const wanted = new Set(words);
  const pieces = new Intl.Segmenter("und", { granularity: "word" }).segment(text);
  return Array.from(pieces, ({ segment }) =>
    wanted.has(segment.normalize("NFKC").toLowerCase()) ? html("mark", segment) : segment);
}

function reasons(why, topics) {
  // Suggestions that came by --results may be another model's.
  const onMap = ({ topic, words }) => words.every((word, i) => topics[topic]?.words[i] === word);
  const named = (topic) => (onMap(topic) ? topicLink(topic) : chips([topicName(topic)]));
  const group = (label, items) => html("span.chips", html("span.note", label), items);
  return html("p.chips.why",
    group(why.words.length > 0 ? "Shared words" : "No shared word", chips(why.words)),
    why.topics.length > 0 && group("Topics", why.topics.map(named)));
}

/** Only a web address becomes a link: one that starts with "javascript:" would run. */
function linkTo(address, text) {
  if (!/^https?:\/\//i.test(address ?? "")) return html("bdi", text);
  return html("a", { href: address, rel: "noreferrer" }, html("bdi", text));
}

function source({ author, url, article_title, article_url }) {
  const parts = [
    author && ["by ", html("bdi", author)],
    (article_title || article_url) && ["on ", linkTo(article_url, article_title || article_url)],
    url && linkTo(url, url),
  ].filter(Boolean);
  return parts.length > 0 && html("p.source", parts.map((part, i) => [i > 0 && " · ", part]));
}

function suggestion(comment, topics) {
  const { id, score, text, generated, why } = comment;
  return html("li.scored", html("span.score", score.toFixed(3)),
    html("div",
      html("p.text", { dir: "auto" }, why ? withWordsMarked(text, why.words) : text),
      source(comment),
      why && reasons(why, topics),
      html("p.note", generated && machineMade(), html("bdi", id))));
}

function articleBody({ body, comments, no_known_words, weak }, topics) {
  const cause = no_known_words ? "None of its words could be matched." : "No comment fits.";
  const caution = "The index seems to hold nothing on this subject. These are only the nearest.";
  return html("div.pair",
    body && html("p.text.body", { dir: "auto", tabindex: 0 }, body),
    comments.length > 0
      ? html("div", weak && html("p.notice", caution),
        html("ol.quotes", comments.map((comment) => suggestion(comment, topics))))
      : html("p.note", cause));
}

function articlesSection(articles, topics, omitted) {
  const card = (article, index) => {
    const title = article.title || article.body?.replace(/(?<=^.{60}).+/su, "…") || "Article";
    return html("details.card", index === 0 ? { open: "" } : {},
      html("summary", html("bdi", title), html("bdi.note", article.id),
        article.weak && html("span.weak", "nothing fits")),
      articleBody(article, topics));
  };
  return section("articles", "Suggestions",
    ["Comments for each article, best first, for a person to review.", leftOut(omitted)],
    articles.map(card));
}
