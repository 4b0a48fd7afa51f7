#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace topiccomment {

/// What to take out of an index: whatever any of the lists names, spelt exactly.
struct Removal {
  std::vector<std::string> ids{};       ///< Of comments.
  std::vector<std::string> articles{};  ///< Their ids. Each goes with all of its comments.
  std::vector<std::string> authors{};   ///< All their comments go.
};

struct RemovalSummary {
  std::size_t comments = 0;
  std::size_t articles = 0;
  Removal missing{};  ///< The entries that named nothing, each once.
};

}  // namespace topiccomment
