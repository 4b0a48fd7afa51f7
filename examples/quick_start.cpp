// Trains on the bundled sample, and suggests comments for an article that the model has not seen.
//
//     quick_start examples/sample
//
// To compile it in a moment, include compiled.hpp instead and link topiccomment::precompiled.

#include <iostream>
#include <topiccomment/topiccomment.hpp>

namespace tc = topiccomment;

int main(int argc, char** argv) try {
  const std::string sample = argc > 1 ? argv[1] : "examples/sample";

  // Two separate piles: nothing says which comment answers which article.
  const auto articles = tc::read_corpus(sample + "/articles.jsonl").articles;
  const auto comments = tc::read_corpus(sample + "/comments.jsonl").comments;

  const auto commenter = tc::Commenter::train(articles, comments, {.topics = 16, .seed = 7});

  const tc::Article article = tc::read_corpus(sample + "/unseen.jsonl").articles.at(0);
  std::cout << article.title << '\n';
  for (const auto& hit : commenter.suggest(article, {.count = 5})) {
    std::cout << "  " << hit.score << "  " << hit.id << "  " << hit.text << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
