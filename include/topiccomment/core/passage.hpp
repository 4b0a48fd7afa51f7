#pragma once

#include <string_view>

namespace topiccomment::detail {

/// A view of a document. A comment has only a body.
struct Passage {
  std::string_view title{};
  std::string_view body{};
};

}  // namespace topiccomment::detail
