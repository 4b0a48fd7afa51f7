#pragma once

#include <string>
#include <string_view>

namespace topiccomment::detail {

/// A view of a document. A comment has only a body.
struct Passage {
  std::string_view title{};
  std::string_view body{};
};

inline std::string joined(Passage text) {
  const bool both = !text.title.empty() && !text.body.empty();
  return std::string(text.title).append(both ? "\n" : "").append(text.body);
}

}  // namespace topiccomment::detail
