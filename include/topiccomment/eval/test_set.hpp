#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/models/discussions.hpp"
#include "topiccomment/text/repeats.hpp"

namespace topiccomment::detail {

/// The articles that have comments, and every comment. The corpus must outlive it.
struct TestSet {
  TestSet(const Corpus& corpus, const Callbacks& callbacks)
      : comments(passages_of(corpus.comments)) {
    for (Discussion& discussion : find_discussions(corpus.articles, corpus.comments, callbacks)) {
      articles.push_back(passage_of(corpus.articles[discussion.article]));
      own.push_back(std::move(discussion.comments));
    }
  }

  std::vector<Passage> articles;
  std::vector<Passage> comments;
  std::vector<std::vector<std::size_t>> own;  ///< Each article's comments, rising.
};

/// 0 for each text that an index would never suggest, since it repeats an earlier one.
inline std::vector<std::uint8_t> first_of_each_text(std::span<const Passage> comments) {
  Repeats repeats;
  std::vector<std::uint8_t> mask;
  for (const Passage& comment : comments) mask.push_back(repeats.is_first(comment.body));
  return mask;
}

}  // namespace topiccomment::detail
