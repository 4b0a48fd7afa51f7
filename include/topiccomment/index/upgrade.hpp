#pragma once

// The step from segments of format 1. Their comments are stored as they are now; their postings,
// vectors and biases are converted, which needs no model.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "topiccomment/index/term_index_file.hpp"
#include "topiccomment/search/rows_builder.hpp"
#include "topiccomment/text/thread_key.hpp"

namespace topiccomment::detail {

/// With no screens. It verifies what it reads, and throws FileError.
inline ScoredRows upgrade_scores_from_1(const TensorFile& file, std::size_t rows) {
  const TermIndexView terms = read_terms(file, "terms", rows);
  const MatrixView<const float> vectors = file.matrix<float>("vectors");
  const auto finite = [&](MatrixView<const float> all, std::size_t first, std::size_t count) {
    require_intact(
        all.rows == rows && all_finite(file.verified(all.slice(first, count).elements())),
        file.source(), "its vectors or biases do not fit its comments");
    return all.slice(first, count);
  };
  const StringsView article_ids = file.strings("article_ids");
  require_intact(article_ids.size() == rows, file.source(), "its ids and texts differ in number");
  RowsBuilder builder;
  for (std::size_t block = 0; block < terms.blocks(); ++block) {
    const std::size_t first = block * TermIndexView::block_rows;
    EncodedRows encoded{terms.rows_of(block)};
    encoded.dense = Matrix<float>(finite(vectors, first, encoded.size()));
    if (vectors.cols > 0) {
      encoded.dense_parts = {{"topics", vectors.cols}};
      for (const std::string scorer : {"hybrid", "topic"}) {
        const auto all = file.matrix<float>(scorer + "_bias", {rows, 1});
        const auto bias = finite(all, first, encoded.size()).elements();
        encoded.biases[scorer].assign(bias.begin(), bias.end());
      }
    }
    for (std::size_t row = first; row < first + encoded.size(); ++row)
      encoded.threads.push_back({thread_key(file.string(article_ids, row))});
    builder.add(encoded);
  }
  file.release_pages();
  return std::move(builder).finish();
}

}  // namespace topiccomment::detail
