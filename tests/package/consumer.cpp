#include <iostream>
#include <topiccomment/commenter/commenter.hpp>

namespace tc = topiccomment;

int main() try {
  const std::vector<tc::Comment> comments{{.text = "knead the dough for bread"},
                                          {.text = "walk the dog on a leash"}};
  tc::TrainOptions options{.hidden = 8};
#ifndef TOPICCOMMENT_HAS_UNICODE
  options.tokenizer = tc::TokenizerKind::whitespace;
#endif
  const auto commenter = tc::Commenter::train({}, comments, options);
  for (const auto& hit : commenter.suggest({.title = "bread dough"}, {.count = 1}))
    std::cout << hit.text << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
