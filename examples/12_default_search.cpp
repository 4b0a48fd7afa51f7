// Lesson 12. The default search: postings, bounds, and why it stays exact.
//
// Lesson 7 searched vectors. The default score also counts shared words, which say more. For an
// article with term weights q and topic vector a, and a comment with x and c:
//
//     score = sum_t q_t x_t + w (a . c)
//
// Scoring every comment would mean reading every term and vector. So we read something far smaller
// that gives an upper bound on each score, and score only the comments whose bound could beat the
// k-th best so far. As long as no bound is too low, no hit is lost.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <topiccomment/topiccomment.hpp>

#include "claims.hpp"
#include "picture.hpp"
#include "sample.hpp"

namespace tc = topiccomment;

constexpr std::size_t k = 5;

// Our texts, with a row for each: TF-IDF weights, and topic vectors of length 1 or 0.
struct Texts {
  const course::Sample& sample;
  tc::Matrix<float> vectors;
  double w = 0.1;

  double score(std::size_t article, std::size_t comment) const {
    double sum = 0;
    for (const auto& [term, q] : sample.tf_idf.row(article)) {
      for (const auto& [other, x] : sample.tf_idf.row(comment)) sum += term == other ? q * x : 0;
    }
    const auto all = vectors.view();
    return sum +
           w * std::inner_product(all.row(article), all.row(article + 1), all.row(comment), 0.0);
  }
};

// An inverted index lists, for each term, the comments that hold it. Each such posting keeps its
// weight in one byte, rounded up. A query then reads only the lists of its own terms.
struct Posting {
  std::size_t comment;
  std::uint8_t weight;
};
using InvertedIndex = std::vector<std::vector<Posting>>;

InvertedIndex invert(const course::Sample& sample) {
  InvertedIndex lists(sample.tf_idf.cols());
  for (std::size_t comment = 0; comment < sample.comments; ++comment) {
    for (const auto& [term, x] : sample.tf_idf.row(comment))
      lists[term].push_back({comment, static_cast<std::uint8_t>(std::ceil(255.0 * x))});
  }
  return lists;
}

// The bound needs no vector at all, since a cosine is at most 1.
//
//     score <= sum_t q_t ceil(255 x_t) / 255 + w
//
// The library goes further. A frequent term says little, so it gets one bit for each comment in
// place of a list. And where w is not enough to rule a comment out, codes like lesson 7's tighten
// it.
std::vector<double> bounds(const Texts& texts, const InvertedIndex& lists, std::size_t article) {
  std::vector<double> bound(texts.sample.comments,
                            texts.w + 1e-6);  // with room for float's rounding
  for (const auto& [term, q] : texts.sample.tf_idf.row(article)) {
    for (const auto& [comment, weight] : lists[term]) bound[comment] += q * (weight / 255.0);
  }
  return bound;
}

// The k-th best score so far is the threshold. It only rises, so a comment that it rules out once
// could never have been a hit. It pays to raise it early, so we start with the highest bounds. The
// library saves that sort: it first scores a few comments that share rare words with the article.
struct Found {
  std::vector<tc::Hit> hits;
  std::size_t scored = 0;
};

Found search(const Texts& texts, std::size_t article, const std::vector<double>& bound) {
  std::vector<std::size_t> order = course::run_of(bound.size());
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t c) { return bound[c]; });
  Found found;
  for (const std::size_t comment : order) {
    if (found.hits.size() == k && bound[comment] < found.hits.back().score) break;
    ++found.scored;
    found.hits.push_back({comment, static_cast<float>(texts.score(article, comment))});
    std::ranges::sort(found.hits, {}, [](tc::Hit hit) { return std::pair(-hit.score, hit.row); });
    found.hits.resize(std::min(found.hits.size(), k));
  }
  return found;
}

// Asks with every unseen article, and compares the hits with those of brute force, which is the
// same search with infinite bounds.
struct Outcome {
  bool bound_held = true;
  bool same_hits = true;
  double share_scored = 0;
};

Outcome ask_all(const Texts& texts, const InvertedIndex& lists) {
  const course::Sample& sample = texts.sample;
  Outcome outcome;
  for (const std::size_t article : course::run_of(sample.unseen, sample.seen)) {
    const std::vector<double> bound = bounds(texts, lists, article);
    for (std::size_t c = 0; c < bound.size(); ++c)
      outcome.bound_held &= texts.score(article, c) <= bound[c];
    const Found found = search(texts, article, bound);
    outcome.same_hits &=
        found.hits == search(texts, article, std::vector(bound.size(), HUGE_VAL)).hits;
    outcome.share_scored +=
        static_cast<double>(found.scored) / static_cast<double>(sample.comments * sample.unseen);
  }
  return outcome;
}

// One article's comments, each at its score and its bound. All lie above the diagonal, and only
// those above the threshold must be scored.
void draw(const Texts& texts, const InvertedIndex& lists, std::size_t article) {
  const std::vector<double> bound = bounds(texts, lists, article);
  const double threshold = search(texts, article, bound).hits.back().score;
  const double most = std::ranges::max(bound);
  const auto at = [&](double x, double y) {
    return course::Point{200 + 490 * x / most, 330 - 280 * y / most};
  };
  course::Picture picture("Each comment's score (across) and its bound (up)", 350);
  picture.line({at(0, most), at(0, 0), at(most, 0)});
  picture.line({at(0, 0), at(most, most)});
  picture.line({at(0, threshold), at(most, threshold)}, "firebrick");
  picture.text(at(-0.02 * most, threshold), "threshold", "end", "firebrick");
  for (std::size_t c = 0; c < bound.size(); ++c) picture.dot(at(texts.score(article, c), bound[c]));
  picture.save_as("12_bounds.svg");
}

// The topic vectors come from a trained model. Its own search has a richer score, but makes the
// same promise: `suggest` finds what `rank` finds by scoring every comment.
int main(int argc, char** argv) try {
  const std::string folder = course::sample_folder(argc, argv);
  const course::Sample sample(folder);
  const auto comments = tc::read_corpus(folder + "/comments.jsonl").comments;
  const auto commenter = tc::Commenter::train(tc::read_corpus(folder + "/articles.jsonl").articles,
                                              comments, {.topics = 16, .hidden = 32, .epochs = 10});
  const Texts texts{sample, commenter.model().embed(sample.texts())};
  const InvertedIndex lists = invert(sample);
  const Outcome outcome = ask_all(texts, lists);
  std::printf("comments that had to be scored: %.1f%%\n", 100 * outcome.share_scored);
  draw(texts, lists, sample.seen);

  course::Claims claims;
  claims.check(outcome.bound_held, "no score is over its bound");
  claims.check(outcome.same_hits, "so the hits are those of brute force");
  claims.check(outcome.share_scored < 0.1, "although most comments were never scored");
  bool same = true;
  for (const tc::Article& article : tc::read_corpus(folder + "/unseen.jsonl").articles) {
    const auto all = tc::rank(commenter.model(), article, comments).hits;
    const auto best = commenter.suggest(article, {.count = k, .keep_near_copies = true}).hits;
    same &= std::ranges::equal(best, std::span(all).first(k), {}, &tc::Suggestion::id,
                               &tc::Suggestion::id);
  }
  claims.check(same, "the library's search is exact too");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: raise w to 1. The hits stay exact, but what happens to the share that is scored? Then store
// only half of each posting's weight. Which claims fail, and what has become quicker?
