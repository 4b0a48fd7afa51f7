#pragma once

// The names of settings, the same in files as for people: name_of(model_names, kind). Each table
// stands beside its enumeration.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "topiccomment/core/error.hpp"

namespace topiccomment {

template <class E>
concept Enumeration = std::is_enum_v<E>;

/// Each value of an enumeration, with its name.
template <Enumeration E, std::size_t N>
using Names = std::array<std::pair<std::string_view, E>, N>;

/// Throws ArgumentError for a value that the enumeration lacks.
template <Enumeration E, std::size_t N>
std::string name_of(const Names<E, N>& names, E value) {
  for (const auto& [name, known] : names) {
    if (known == value) return std::string(name);
  }
  throw ArgumentError("a setting has a value with no name");
}

/// Throws ArgumentError for an unknown name.
template <Enumeration E, std::size_t N>
E named(const Names<E, N>& names, const std::string& name) {
  for (const auto& [known, value] : names) {
    if (known == name) return value;
  }
  throw ArgumentError("this release does not know the setting '" + name + "'");
}

}  // namespace topiccomment
