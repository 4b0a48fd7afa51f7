// The map of the topics, and the chosen topic's words and typical comments.

const shownWords = (topic) => topic.words.slice(0, 15);
const topicName = ({ topic, words }) => `${topic} ${words.slice(0, 3).join(" ")}`;

function topicLink(topic) {
  const click = (event) => {
    event.preventDefault();
    const tile = document.getElementById(`topic-${topic.topic}`);
    tile.click();
    tile.closest("section").scrollIntoView();
    tile.focus();
  };
  return html("a.chip", { href: "#topics", click }, topicName(topic));
}

function topicDetails(topic, neighbours, comments) {
  const quote = ({ id, text, generated }) =>
    html("li", html("p.text", { dir: "auto" }, text),
      html("p.note", generated && machineMade(), html("bdi", id)));
  return [
    html("h3", `Topic ${topic.topic}`),
    comments > 0 &&
      html("p.note", `Strongest in ${whole(topic.strongest_in)} of ${whole(comments)} comments`),
    html("p.chips.words", chips(shownWords(topic))),
    topic.typical?.length > 0 &&
      [html("h4", "Typical comments"), html("ul.quotes", topic.typical.map(quote))],
    neighbours.length > 0 &&
      [html("h4", "Related topics"), html("p.chips", neighbours.map(topicLink))],
  ];
}

function topicTile(topic, largest, choose) {
  const weight = largest > 0 ? Math.sqrt(topic.strongest_in / largest) : 0.3;
  const attributes = {
    id: `topic-${topic.topic}`,
    role: "radio",
    "aria-label": `Topic ${topicName(topic)}`,
    title: topic.words.slice(0, 6).join(" "),
    style: `--weight:${weight}`,
    click: () => choose(topic.topic),
  };
  return html("button.tile", attributes, topic.words.slice(0, 2).map((word) => html("bdi", word)));
}

/** A tall map scrolls in a box of its own. */
function revealChosen(map) {
  const box = map.parentElement;
  box.scrollTop = map.querySelector("[aria-checked=true]").offsetTop - box.clientHeight / 3;
}

/** Lays the tiles out anew when the width calls for it, and moves the choice by arrow keys. */
function honeycomb(tiles, related) {
  let columns = 0;
  const keydown = (event) => {
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    if (!(event.key in moves) || event.altKey) return;
    event.preventDefault();
    const next = map.children[[...map.children].indexOf(event.target) + moves[event.key]];
    next?.click();
    next?.focus();
  };
  const map = html("div.map", { role: "radiogroup", "aria-label": "Topics", keydown });
  const fit = () => {
    const fitting = Math.max(Math.floor(map.clientWidth / 68 - 0.5), 2);
    const wanted = Math.min(fitting, Math.max(Math.ceil(Math.sqrt(1.2 * tiles.length)), 4));
    if (wanted === columns) return;
    columns = wanted;
    map.style.setProperty("--columns", columns);
    map.style.setProperty("--rows", Math.ceil(tiles.length / columns));
    map.replaceChildren(...arrange(related, columns).map((topic, cell) => {
      const [x, y] = cellCentre(cell, columns);
      tiles[topic].style.setProperty("--x", x);
      tiles[topic].style.setProperty("--y", y);
      return tiles[topic];
    }));
    revealChosen(map);
  };
  addEventListener("resize", fit);
  queueMicrotask(fit); // once it is on the page, and has a width
  return map;
}

function topicsSection(topics, comments) {
  const related = relatedTopics(topics);
  const details = html("div.card.details", { "aria-live": "polite", tabindex: 0 });
  const choose = (chosen) => {
    tiles.forEach((tile, topic) => {
      tile.setAttribute("aria-checked", topic === chosen);
      tile.tabIndex = topic === chosen ? 0 : -1;
    });
    const neighbours = related[chosen].slice(0, 3).map(([other]) => topics[other]);
    details.replaceChildren(html("div", topicDetails(topics[chosen], neighbours, comments)));
    details.scrollTop = 0;
  };
  const sizes = topics.map((topic) => topic.strongest_in ?? 0);
  const largest = Math.max(...sizes);
  const tiles = topics.map((topic) => topicTile(topic, largest, choose));
  const map = honeycomb(tiles, related);
  choose(0); // the model numbers its clearest topics first

  const input = (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    const places = topics.map((topic) => shownWords(topic).findIndex((w) => w.startsWith(wanted)));
    tiles.forEach((tile, topic) => tile.classList.toggle("unmatched", places[topic] < 0));
    const best = places.indexOf(Math.min(...places.filter((place) => place >= 0)));
    if (!wanted || best < 0) return;
    choose(best);
    revealChosen(map);
  };
  const search = html("input", { type: "search", placeholder: "Find a word", input });
  search.ariaLabel = "Find a word among the topics";
  const shading = largest > 0 ? ", and a stronger colour means more comments" : "";
  return section("topics", "Topics",
    `Related topics lie near each other${shading}. Choose one by click or with the arrow keys.`,
    search, html("div.atlas", html("div.viewport", map), details));
}
