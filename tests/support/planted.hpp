#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/random.hpp"
#include "topiccomment/models/train_options.hpp"
#include "topiccomment/text/document.hpp"

/// Documents over made-up words "a0" to "f19". Document d draws nine words in ten from the letter
/// d mod 6, which is its planted topic.
struct Planted {
  static constexpr std::size_t topics = 6;

  explicit Planted(std::size_t documents, std::uint64_t seed = 1) : texts(documents) {
    for (std::size_t d = 0; d < documents; ++d) {
      for (std::size_t i = 0; i < 30; ++i) {
        const auto random = topiccomment::Random(seed).at(d).at(i);
        texts[d] += letter(random.at(0).below(10) == 0 ? random.at(1).below(topics) : d);
        texts[d] += std::to_string(random.at(2).below(20)) + ' ';
      }
    }
  }

  /// Article a, whose id is a, has comments on its own topic.
  static topiccomment::Corpus paired(std::size_t articles, std::size_t comments_each,
                                     std::uint64_t seed = 1) {
    topiccomment::Corpus corpus;
    const Planted bodies(articles, seed);
    std::vector<Planted> answers;
    while (answers.size() < comments_each)
      answers.emplace_back(articles, 100 * seed + answers.size());
    for (std::size_t a = 0; a < articles; ++a) {
      corpus.articles.push_back({"", bodies.texts[a], std::to_string(a)});
      for (const Planted& each : answers)
        corpus.comments.push_back({"", each.texts[a], false, std::to_string(a)});
    }
    return corpus;
  }

  std::vector<topiccomment::Comment> comments() const {
    std::vector<topiccomment::Comment> all;
    for (const std::string& text : texts) all.push_back({.text = text});
    return all;
  }

  static char letter(std::size_t document) { return static_cast<char>('a' + document % topics); }
  std::vector<std::string_view> views() const { return {texts.begin(), texts.end()}; }

  static topiccomment::TrainOptions quick(std::size_t epochs = 2) {
    return {.topics = 8,
            .hidden = 24,
            .epochs = epochs,
            .tokenizer = topiccomment::TokenizerKind::whitespace};
  }

  std::vector<std::string> texts;
};
