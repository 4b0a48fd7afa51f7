#pragma once

// The sample's comments as sequences of words, for the lessons in which order matters.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sample.hpp"

namespace course {

using Ids = std::vector<std::uint32_t>;

struct Sentence {
  std::vector<std::string> words;
  Ids ids;
  std::uint32_t subject;
};

/// Small words are kept. Ids go commonest first, and the last one stands for every rare word.
struct Sentences {
  static constexpr std::size_t subjects = 12;

  explicit Sentences(const Sample& sample) : vocabulary(vocabulary_of(sample)) {
    tc::Tokenizer tokenizer({});
    for (const Document& comment : std::span(sample.documents).first(sample.comments)) {
      if (names.empty() || names.back() != comment.subject) names.push_back(comment.subject);
      Sentence sentence{
          tokenizer.words(comment.text), {}, static_cast<std::uint32_t>(names.size() - 1)};
      for (const std::string& word : sentence.words) sentence.ids.push_back(id_of(word));
      all.push_back(sentence);
    }
  }

  std::size_t words() const { return vocabulary.size() + 1; }
  std::uint32_t id_of(std::string_view word) const {
    return vocabulary.term_id(word).value_or(static_cast<std::uint32_t>(vocabulary.size()));
  }

  /// Three quarters to train on, and every fourth comment to test on.
  std::array<std::vector<Sentence>, 2> split() const {
    std::array<std::vector<Sentence>, 2> parts;
    for (std::size_t i = 0; i < all.size(); ++i) parts[i % 4 == 0 ? 1 : 0].push_back(all[i]);
    return parts;
  }

  tc::Vocabulary vocabulary;
  std::vector<Sentence> all;       ///< Subject by subject.
  std::vector<std::string> names;  ///< Of the subjects.

 private:
  static tc::Vocabulary vocabulary_of(const Sample& sample) {
    const std::vector<std::string_view> texts = sample.texts();
    return tc::build_vocabulary(tc::Cpu(), std::span(texts).first(sample.comments),
                                {.min_documents = 3});
  }
};

}  // namespace course
