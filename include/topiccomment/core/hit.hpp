#pragma once

// What a search of vectors is asked, and what it answers.

#include <cstddef>
#include <cstdint>
#include <span>

namespace topiccomment {

struct Hit {
  std::size_t row = 0;
  float score = 0;

  friend bool operator==(const Hit&, const Hit&) = default;
};

struct SearchOptions {
  std::size_t k = 10;
  /// Empty, or one finite value a row, added to its score.
  std::span<const float> bias{};
  /// Empty, or one byte a row: a row whose byte is 0 is never returned.
  std::span<const std::uint8_t> mask{};
  /// Empty, or one value a query: no hit scores below it. A high one makes search quicker.
  std::span<const float> min_scores{};
};

}  // namespace topiccomment
