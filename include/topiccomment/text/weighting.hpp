#pragma once

#include <cmath>
#include <cstddef>

#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment {

enum class Weighting {
  counts,      ///< As counted.
  log_counts,  ///< 1 + log count: the tenth use of a word says less than the first.
  tf_idf,      ///< Log counts x log(1 + documents / documents with the term), at unit length.
};

namespace detail {

inline float inverse_document_frequency(const Vocabulary& vocabulary, std::size_t term) {
  return std::log(1 + static_cast<float>(vocabulary.documents()) /
                          static_cast<float>(vocabulary.terms()[term].documents));
}

}  // namespace detail

/// Throws ArgumentError if `counts` has other columns than the vocabulary.
inline SparseMatrix<float> weigh(const SparseMatrix<float>& counts, Weighting weighting,
                                 const Vocabulary& vocabulary) {
  detail::require(counts.cols() == vocabulary.size(), "weigh: ", counts.cols(),
                  " columns do not fit a vocabulary of ", vocabulary.size());
  if (weighting == Weighting::counts) return counts;
  SparseMatrix<float> weighted(counts.cols());
  detail::Bag bag;
  for (std::size_t r = 0; r < counts.rows(); ++r) {
    bag.assign(counts.row(r).begin(), counts.row(r).end());
    for (auto& entry : bag) entry.value = 1 + std::log(entry.value);
    if (weighting == Weighting::tf_idf) {
      float squares = 0;
      for (auto& entry : bag) {
        entry.value *= detail::inverse_document_frequency(vocabulary, entry.column);
        squares += entry.value * entry.value;
      }
      for (auto& entry : bag) entry.value /= std::sqrt(squares);
    }
    weighted.add_row(bag);
  }
  return weighted;
}

}  // namespace topiccomment
