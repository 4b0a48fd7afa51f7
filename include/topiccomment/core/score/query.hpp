#pragma once

// Every scorer is one sum:
//
//     own(query, row) = terms(query) . terms(row) + bias(row) + dense(query) . dense(row)
//
// and a row whose source article is known mixes that with the article's likeness to the query:
//
//     score(query, row) = a own(query, row) + b share(row) terms(query) . terms(source(row))
//
// An encoder turns texts into these parts, an index stores the rows', and a device finds the best
// rows. A scorer that lacks a part leaves it empty.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail {

struct WeightedTerm {
  std::uint64_t key;
  float weight;  ///< Above 0, and in a row at most 1.
};

/// Its keys rise.
using TermVector = std::vector<WeightedTerm>;

/// The a and b above. Neither is negative.
struct SourceMix {
  float own = 1;
  float source = 0;  ///< 0 leaves the sources out.
};

/// The article's side of the sum, with every part's weight multiplied in.
struct Query {
  TermVector terms{};
  /// Empty, or the first few dense parts. A part that only one side has adds nothing.
  std::vector<float> dense{};
  std::string bias{};  ///< Which of the rows' biases counts. Empty for none.
  SourceMix mix{};
};

/// One run of the columns of the dense vectors, such as the topics.
struct DensePart {
  std::string name;
  std::size_t dimensions = 0;

  friend bool operator==(const DensePart&, const DensePart&) = default;
};

template <std::movable Value>
using ByName = std::map<std::string, Value, std::less<>>;

inline constexpr std::uint64_t no_thread = 0;

/// What the comments on one article share.
struct CommentThread {
  std::uint64_t key = no_thread;  ///< Stands for the article's id.
  std::uint64_t version = 0;      ///< Stands for its text, and is 0 if that is not known.
  std::shared_ptr<const TermVector> source_terms{};
};

/// The comments' side of the sum, before it is stored.
struct EncodedRows {
  std::vector<TermVector> terms{};
  Matrix<float> dense{};  ///< The dense parts side by side. Zeros stand for no vector.
  std::vector<DensePart> dense_parts{};
  ByName<std::vector<float>> biases{};
  /// These two are empty, or have an entry for each row.
  std::vector<CommentThread> threads{};
  std::vector<float> source_shares{};  ///< Above 0 and at most 1; 0 where no source is known.

  std::size_t size() const { return terms.size(); }
};

/// The score of a row that shares no term with the query, when either of them has no vector.
inline constexpr float no_match = -std::numeric_limits<float>::infinity();

}  // namespace topiccomment::detail
