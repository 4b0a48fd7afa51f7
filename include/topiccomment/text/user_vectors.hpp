#pragma once

// The vectors that users' own encoders give their records.

#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include "topiccomment/core/vector_limits.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

template <class T>
concept ArticleOrComment = std::same_as<T, Article> || std::same_as<T, Comment>;

/// Throws InputError unless the record has no vector, or a finite one of `length` numbers. Any
/// length within the limit will do for 0. Returns the length that later ones must have.
template <ArticleOrComment Record>
std::size_t require_vector(const Record& record, std::size_t length) {
  const std::size_t size = record.vector.size();
  if (size == 0) return length;
  const char* const whose =
      std::same_as<Record, Article> ? "the vector of article '" : "the vector of comment '";
  require<InputError>(size <= most_vector_numbers, whose, record.id, "' has ", size,
                      " numbers, which is over the limit of ", most_vector_numbers);
  require<InputError>(length == 0 || size == length, whose, record.id, "' has ", size,
                      " numbers, but the others have ", length);
  require<InputError>(all_finite(std::span(record.vector)), whose, record.id,
                      "' holds a NaN or an infinite value");
  return size;
}

/// At unit length, or zeros if it has no length.
inline std::vector<float> direction_of(std::span<const float> vector) {
  double squares = 0;
  for (const double value : vector) squares += value * value;
  const double factor = squares > 0 ? 1 / std::sqrt(squares) : 0;
  std::vector<float> direction;
  for (const double value : vector) direction.push_back(static_cast<float>(value * factor));
  return direction;
}

}  // namespace topiccomment::detail
