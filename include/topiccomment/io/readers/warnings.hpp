#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/core/error.hpp"

namespace topiccomment::detail {

/// Gathers warnings into one line for each kind, with a count and a first place.
class Warnings {
 public:
  /// `where` gives the place and any advice. It is called only for the first of a kind.
  template <std::invocable Where>
  void add(std::string_view kind, const Where& where) {
    const auto known = std::ranges::find(kinds_, kind, &Kind::name);
    if (known == kinds_.end()) return kinds_.push_back({std::string(kind), where(), 1});
    ++known->count;
  }

  /// In the order in which they came up, and only once.
  void tell(const std::function<void(const Diagnostic&)>& warn) {
    for (const auto& [name, where, count] : std::exchange(kinds_, {}))
      warn(compose(name, ": ", count, count == 1 ? ", at " : ", the first at ", where));
  }

 private:
  struct Kind {
    std::string name;
    Diagnostic where;
    std::size_t count;
  };

  std::vector<Kind> kinds_;
};

}  // namespace topiccomment::detail
