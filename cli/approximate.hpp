#pragma once

#include <cstddef>
#include <iomanip>
#include <string>

#include "arguments.hpp"
#include "messages.hpp"
#include "terminal.hpp"
#include "topiccomment/search/approximate_index.hpp"

namespace cli {

/// So many queries set the index, and as many others measure it. Each is also searched exactly.
inline constexpr std::size_t recall_samples = 256;

/// Whether `--recall` was given and can save any time. Throws ArgumentError if it is wrong.
inline bool searches_approximately(const Arguments& arguments, std::size_t rows,
                                   std::size_t queries, Terminal& terminal) {
  if (!arguments.recall) return false;
  require(*arguments.recall > 0 && *arguments.recall <= 1,
          "--recall must be above 0 and at most 1");
  require(arguments.compute.device == topiccomment::DeviceKind::cpu,
          "--recall searches on the CPU only");
  require(arguments.team.alone(), "--recall searches in one process only; ranks search exactly");
  if (rows > 0 && queries >= 2 * recall_samples && *arguments.recall < 1) return true;
  terminal.note(
      "searching exactly, with a recall of 1: --recall saves time only below 1, and from 512 "
      "queries up");
  return false;
}

/// Sets an index by some of the queries, and reports its recall on others.
inline topiccomment::ApproximateIndex approximate_index(
    const Arguments& arguments, topiccomment::MatrixView<const float> pool,
    topiccomment::MatrixView<const float> queries, Terminal& terminal) {
  using topiccomment::evenly_spaced_rows;
  const topiccomment::SearchOptions options{.k = arguments.k};
  topiccomment::ApproximateIndex index(topiccomment::Cpu<float>(arguments.compute.threads), pool,
                                       evenly_spaced_rows(queries, recall_samples).view(),
                                       {*arguments.recall, options});
  const double recall =
      index.recall(evenly_spaced_rows(queries, recall_samples, 0.5).view(), options);
  const std::string measured =
      join("approximate search: recall@", arguments.k, " is ", std::fixed, std::setprecision(3),
           recall, " against exact search, on ", recall_samples, " of the queries");
  recall < *arguments.recall ? terminal.warning(measured + ", which is less than was asked for")
                             : terminal.note(measured);
  return index;
}

}  // namespace cli
