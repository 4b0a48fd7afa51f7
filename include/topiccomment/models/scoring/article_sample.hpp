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

  /// Fills the room that is left from an older sample, whose vectors must still be near enough.
  void top_up(const ArticleSample& older) {
    const std::size_t own = vectors.rows();
    const std::size_t taken = std::min(older.vectors.rows(), most_articles - own);
    if (taken == 0) return;
    std::vector<TermVector> rows = own > 0 ? terms.view().rows_of(0) : std::vector<TermVector>{};
    const std::vector<TermVector> older_rows = older.terms.view().rows_of(0);
    Matrix<float> all(own + taken, older.vectors.cols());
    std::ranges::copy(vectors.view().elements(), all.view().data);
    for (std::size_t i = 0; i < taken; ++i) {
      const std::size_t row = i * older_rows.size() / taken;
      rows.push_back(older_rows[row]);
      std::copy_n(&older.vectors(row, 0), all.cols(), &all(own + i, 0));
    }
    *this = {std::move(all), {}};
    for (const TermVector& row : rows) terms.add(row);
    terms.finish();
  }

  template <Device D>
  std::vector<float> topic_hubness(const D& device, MatrixView<const float> comments) const {
    std::vector<float> hubness(comments.rows);
    if (vectors.rows() == 0) return hubness;
    const auto nearest = VectorIndex<D>(device, vectors.view()).search(comments, {.k = neighbours});
    for (std::size_t r = 0; r < comments.rows; ++r) {
      for (const Hit& hit : nearest[r])
        hubness[r] += hit.score / static_cast<float>(nearest[r].size());
    }
    return hubness;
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

}  // namespace topiccomment::detail
