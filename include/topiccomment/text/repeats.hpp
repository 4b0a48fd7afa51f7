#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

/// Notices documents that differ from an earlier one only in spacing or in the case of A to Z.
class Repeats {
 public:
  bool is_first(std::string_view text) {
    std::string wording(text);
    std::erase_if(wording, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
    return seen_.insert(term_key(ascii_lower(std::move(wording)))).second;
  }

 private:
  std::unordered_set<std::uint64_t> seen_;
};

}  // namespace topiccomment::detail
