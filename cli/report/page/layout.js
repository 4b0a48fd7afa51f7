// Puts topics on a honeycomb, related ones near each other.

/** For each topic, its closest others as [other, weight]: by shared words and shared comments. */
function relatedTopics(topics) {
  const weights = topics.map(() => new Map());
  const link = (a, b, weight) => {
    weights[a].set(b, (weights[a].get(b) ?? 0) + weight);
    weights[b].set(a, (weights[b].get(a) ?? 0) + weight);
  };
  const uses = topics.flatMap(({ topic, words }) => words.map((word) => ({ topic, word })));
  for (const sharing of groupBy(uses, (use) => use.word).values()) {
    // A word that names many topics relates none of them.
    if (sharing.length > 20) continue;
    sharing.forEach((a, i) => sharing.slice(0, i).forEach((b) => link(a.topic, b.topic, 0.05)));
  }
  for (const { topic, runners_up = [], strongest_in } of topics) {
    for (const [other, count] of runners_up) link(topic, other, count / (strongest_in + 5));
  }
  return weights.map((own) => [...own].sort((a, b) => b[1] - a[1]).slice(0, 6));
}

/** The topics in reading order. Annealing swaps pairs, to shorten the links between them. */
function arrange(related, columns) {
  const count = related.length;
  const links = related.map(() => []);
  related.forEach((own, topic) => own.forEach(([other, weight]) => {
    links[topic].push([other, weight]);
    links[other].push([topic, weight]);
  }));
  const cells = related.map((_, cell) => cellCentre(cell, columns));
  const cellOf = related.map((_, topic) => topic);
  const strain = (topic) => {
    const [x, y] = cells[cellOf[topic]];
    let sum = 0;
    for (const [other, weight] of links[topic]) {
      const [otherX, otherY] = cells[cellOf[other]];
      sum += weight * Math.sqrt((x - otherX) ** 2 + (y - otherY) ** 2);
    }
    return sum;
  };
  const swap = (a, b) => ([cellOf[a], cellOf[b]] = [cellOf[b], cellOf[a]]);

  // A fixed seed, so that everyone who opens the file sees the same map.
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const heat = (4 * related.flat().reduce((sum, [, weight]) => sum + weight, 0)) / count;
  const steps = Math.min(1000 * count, 200_000);
  for (let step = 0; step < steps; ++step) {
    const [a, b] = [Math.floor(random() * count), Math.floor(random() * count)];
    const allowed = strain(a) + strain(b) - heat * (1 - step / steps) ** 3 * Math.log(random());
    swap(a, b);
    if (strain(a) + strain(b) > allowed) swap(a, b);
  }
  return related.map((_, topic) => topic).sort((a, b) => cellOf[a] - cellOf[b]);
}

/** In tile widths. Every other row is shifted by half a tile. */
function cellCentre(cell, columns) {
  const row = Math.floor(cell / columns);
  return [(cell % columns) + (row % 2) / 2, row * Math.sqrt(0.75)];
}
