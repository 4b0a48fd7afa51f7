#pragma once

#include <concepts>
#include <cstddef>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace topiccomment {

/// Something that a caller can set, as an error or a warning names it.
struct Option {
  std::string name;     ///< In C++, such as "TrainOptions::epochs".
  std::string value{};  ///< One that is advised, if any.
  std::string key{};    ///< For an option that is a map: whose value that is.

  friend std::ostream& operator<<(std::ostream& stream, const Option& option) {
    stream << option.name;
    if (!option.key.empty())
      return stream << "[\"" << option.key << "\"] = \"" << option.value << '"';
    return option.value.empty() ? stream : stream << " = " << option.value;
  }
};

/// The text of an error or a warning. It names options as C++ does, and knows where, so that a
/// shell can put its own names there.
struct Diagnostic : std::string {
  struct Mention {
    std::size_t first;  ///< Its bytes in the text.
    std::size_t count;
    Option option;
  };

  Diagnostic() = default;
  Diagnostic(std::string text) : std::string(std::move(text)) {}
  Diagnostic(const char* text) : std::string(text) {}

  /// The text, with `name(option)` in place of each option.
  template <std::invocable<const Option&> Name>
  std::string with_names(const Name& name) const {
    std::string text;
    std::size_t done = 0;
    for (const Mention& mention : mentions) {
      text.append(*this, done, mention.first - done).append(name(mention.option));
      done = mention.first + mention.count;
    }
    return text.append(*this, done);
  }

  std::vector<Mention> mentions;  ///< In the order of the text.
};

}  // namespace topiccomment
