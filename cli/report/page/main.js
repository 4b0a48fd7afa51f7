// Draws a section for each part of the data that is there.

const data = JSON.parse(document.getElementById("data").textContent);
const { topics = [], articles, replies, training = [], evaluation = [], left_out } = data;
const model = data.model?.[0];
const nameOf = shortNames([...training, ...evaluation].flatMap((row) => row.model ?? []));

const sections = [
  topics.length > 0 && topicsSection(topics, model.comments),
  articles && articlesSection(articles, topics, left_out.articles),
  replies && repliesSection(replies, left_out.replies),
  evaluation.length > 0 && evaluationSection(evaluation, training, nameOf),
  training.length > 0 && trainingSection(training, nameOf),
].filter(Boolean);
document.querySelector("main").append(...sections);
document.querySelector("nav").append(
  ...sections.map(({ id, firstChild }) => html("a", { href: `#${id}` }, firstChild.textContent)));

if (model) {
  const facts = [
    model.file,
    model.kind,
    topics.length > 0 && `${whole(topics.length)} topics`,
    "comments" in model && `${whole(model.comments)} comments`,
  ];
  document.getElementById("about").append(...chips(facts.filter(Boolean)));
  document.title += `: ${visible(model.file)}`;
}
