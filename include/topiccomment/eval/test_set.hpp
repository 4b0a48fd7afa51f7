#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "topiccomment/models/discussions.hpp"
#include "topiccomment/models/scoring/encoder.hpp"
#include "topiccomment/text/passages.hpp"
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

/// Hides each text that an index would never suggest, since it repeats an earlier one.
inline RowMask first_of_each_text(std::span<const Passage> comments) {
  Repeats repeats;
  RowMask mask(comments.size());
  for (std::size_t row = 0; row < comments.size(); ++row) {
    if (!repeats.is_first(comments[row].body)) mask.hide(row);
  }
  return mask;
}

/// `comments` in segments in memory, with their repeats hidden if `distinct`.
template <FloatDevice D>
std::vector<MaskedRows> searchable_comments(const ModelParts<D>& model,
                                            std::span<const Passage> comments, bool distinct,
                                            const Callbacks& callbacks) {
  constexpr std::size_t segment_rows = std::size_t{1} << 20;
  const RowMask all = distinct ? first_of_each_text(comments) : RowMask(comments.size());
  std::vector<MaskedRows> segments;
  for (std::size_t first = 0; first < comments.size(); first += segment_rows) {
    const auto some = comments.subspan(first, std::min(segment_rows, comments.size() - first));
    const auto mask = std::make_shared<RowMask>(some.size());
    std::copy_n(&all.words[first / group_rows], mask->words.size(), mask->words.begin());
    segments.push_back(
        {searchable(model.device.host_threads(), store_comments(model, some, callbacks)), mask});
  }
  return segments;
}

}  // namespace topiccomment::detail
