#pragma once

#include <string>

namespace topiccomment {

/// One thing that is known of a file.
struct Fact {
  std::string name;
  std::string json;  ///< Its value.
};

}  // namespace topiccomment
