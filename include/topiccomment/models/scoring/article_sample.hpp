#pragma once

#include <vector>

#include "topiccomment/search/term_index.hpp"
#include "topiccomment/search/vector_index.hpp"

namespace topiccomment::detail {

/// Some training articles. A comment's mean score against the ten nearest is its hubness: high for
/// one that fits everything, which should be pushed down. It needs no pairs.
struct ArticleSample {
  static constexpr std::size_t most_articles = 2048;
  static constexpr std::size_t neighbours = 10;
  static_assert(most_articles <= TermIndexView::block_rows);

  Matrix<float> vectors;
  TermIndex terms;
  Matrix<float> embeddings{};  ///< The users' own vectors of some articles, at unit length.

  /// Fills the room that is left from an older sample, whose vectors must still be near enough.
  void top_up(const ArticleSample& older) {
    const std::size_t own = vectors.rows();
    vectors = topped_up(vectors, older.vectors);
    embeddings = topped_up(embeddings, older.embeddings);
    const std::size_t taken = vectors.rows() - own;
    if (taken == 0) return;
    std::vector<TermVector> rows = own > 0 ? terms.view().rows_of(0) : std::vector<TermVector>{};
    const std::vector<TermVector> older_rows = older.terms.view().rows_of(0);
    for (std::size_t i = 0; i < taken; ++i)
      rows.push_back(older_rows[i * older_rows.size() / taken]);
    terms = {};
    for (const TermVector& row : rows) terms.add(row);
    terms.finish();
  }

  static Matrix<float> topped_up(const Matrix<float>& own, const Matrix<float>& older) {
    const std::size_t taken = std::min(older.rows(), most_articles - own.rows());
    Matrix<float> all(own.rows() + taken, std::max(own.cols(), older.cols()));
    std::ranges::copy(own.view().elements(), all.view().data);
    for (std::size_t i = 0; i < taken; ++i)
      std::copy_n(&older(i * older.rows() / taken, 0), all.cols(), &all(own.rows() + i, 0));
    return all;
  }

  float word_hubness(const TermVector& comment) const {
    if (vectors.rows() == 0) return 0;
    std::array<float, most_articles> scores;
    terms.view().score(0, comment, scores.data());
    std::array<float, neighbours> nearest{};
    std::partial_sort_copy(scores.begin(), scores.begin() + vectors.rows(), nearest.begin(),
                           nearest.end(), std::greater{});
    return std::accumulate(nearest.begin(), nearest.end(), 0.0F) / neighbours;
  }
};

/// Each comment's hubness against the articles' `vectors` of one kind; 0 if there are none.
template <Device D>
std::vector<float> mean_of_nearest(const D& device, const Matrix<float>& vectors,
                                   MatrixView<const float> comments) {
  std::vector<float> hubness(comments.rows);
  if (vectors.rows() == 0) return hubness;
  const auto nearest =
      VectorIndex<D>(device, vectors.view()).search(comments, {.k = ArticleSample::neighbours});
  for (std::size_t r = 0; r < comments.rows; ++r) {
    for (const Hit& hit : nearest[r])
      hubness[r] += hit.score / static_cast<float>(nearest[r].size());
  }
  return hubness;
}

}  // namespace topiccomment::detail
