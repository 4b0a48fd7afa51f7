#pragma once

// Every scorer is one sum:
//
//     score(query, row) = terms(query) . terms(row) + bias(row) + dense(query) . dense(row)
//
// An encoder turns texts into these parts, an index stores the rows', and a device finds the best
// rows. A scorer that lacks a part leaves it empty.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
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

/// The article's side of the sum, with every part's weight multiplied in.
struct Query {
  TermVector terms{};
  std::vector<float> dense{};  ///< Empty, or as wide as the rows' dense parts together.
  std::string bias{};          ///< Which of the rows' biases counts. Empty for none.
};

/// One run of the columns of the dense vectors, such as the topics.
struct DensePart {
  std::string name;
  std::size_t dimensions = 0;

  friend bool operator==(const DensePart&, const DensePart&) = default;
};

template <std::movable Value>
using ByName = std::map<std::string, Value, std::less<>>;

/// The comments' side of the sum, before it is stored.
struct EncodedRows {
  std::vector<TermVector> terms{};
  Matrix<float> dense{};  ///< The dense parts side by side. Zeros stand for no vector.
  std::vector<DensePart> dense_parts{};
  ByName<std::vector<float>> biases{};

  std::size_t size() const { return terms.size(); }
};

/// The score of a row that shares no term with the query, when either of them has no vector.
inline constexpr float no_match = -std::numeric_limits<float>::infinity();

}  // namespace topiccomment::detail
