#pragma once

#include <optional>
#include <span>
#include <vector>

#include "topiccomment/text/reply_vocabulary.hpp"
#include "topiccomment/text/weighting.hpp"

namespace topiccomment::detail {

/// How a reply model reads text.
struct ReplyReader {
  ReplyVocabulary words;
  std::optional<Vocabulary> bag_words{};  ///< For the MLP encoder.

  std::vector<Utterance> prompts(ThreadPool& threads, std::span<const Passage> documents) const {
    if (!bag_words) return words.read(threads, documents);
    const SparseMatrix<float> bags =
        weigh(count_words(bag_words->tokenize(threads, documents), bag_words->size()),
              Weighting::tf_idf, *bag_words);
    std::vector<Utterance> result(documents.size());
    for (std::size_t i = 0; i < documents.size(); ++i)
      result[i].bag.assign(bags.row(i).begin(), bags.row(i).end());
    return result;
  }

  Utterance prompt(ThreadPool& threads, Passage text) const {
    return prompts(threads, std::span(&text, 1)).front();
  }
};

}  // namespace topiccomment::detail
