#pragma once

#include <concepts>
#include <cstddef>
#include <limits>

#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail {

/// The logit of a word that may not be chosen.
inline constexpr float forbidden = -std::numeric_limits<float>::infinity();

/// The logits that one row of a decoder's output h needs: h V + bias + `added`.
struct WordRow {
  std::size_t words = 0;  ///< Only so many of the first words. With none, the row is skipped.
  const float* added = nullptr;  ///< It may be null.
};

/// Work on each row's logits. The job is asked what a row needs, and then gets
/// `answer(row, logits, lanes)`, where `logits` has:
///
///     values          a number for each word, which the job may set to `forbidden`
///     exact(word)     its logit
///     log_sum(lanes)  the log of the softmax's sum
template <class Job>
concept WordJob = Plain<Job> && requires(const Job& job, std::size_t row) {
  { job.ask(row) } -> std::same_as<WordRow>;
};

}  // namespace topiccomment::detail
