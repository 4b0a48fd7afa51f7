#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/text/document.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment::detail {

/// Finds words and phrases in a text, whatever their case or ending. One thread at a time.
class BlockList {
 public:
  /// An entry with a symbol, such as "a$$", is matched letter for letter. Throws ArgumentError for
  /// any other with no word in it.
  BlockList(const TokenizerSettings& settings, std::span<const std::string> entries)
      : tokenizer_(settings) {
    for (const std::string& entry : entries) {
      if (entry.find_first_of("!#$%&*+/=?@^~") != std::string::npos) {
        literals_.push_back(ascii_lower(entry));
        continue;
      }
      phrases_.push_back(stems(entry));
      require(!phrases_.back().empty(), "the block list's entry '", entry, "' holds no word");
    }
  }

  bool blocks(std::string_view text) {
    const auto holds_any = [](const std::string& read, const std::vector<std::string>& parts) {
      return std::ranges::any_of(
          parts, [&](const auto& part) { return read.find(part) != std::string::npos; });
    };
    return holds_any(ascii_lower(std::string(text)), literals_) || holds_any(stems(text), phrases_);
  }

 private:
  /// Spaces round each stem keep "ass" from matching "class". Scripts from U+3000 up get none,
  /// since where a Chinese word ends is the segmenter's guess.
  std::string stems(std::string_view text) {
    std::string spaced(text);  // a tokeniser keeps "word.Next" and "word_next" whole
    std::ranges::replace_if(
        spaced, [](char c) { return c == '.' || c == '_' || c == ':'; }, ' ');
    std::string all;
    tokenizer_.for_each_word(spaced, [&](std::string_view word) {
      const std::string_view edge = static_cast<unsigned char>(word.front()) < 0xe3 ? " " : "";
      const std::string lower = ascii_lower(std::string(word));
      all.append(edge).append(tokenizer_.stem(lower)).append(edge);
    });
    return all;
  }

  Tokenizer tokenizer_;
  std::vector<std::string> phrases_;
  std::vector<std::string> literals_;
};

}  // namespace topiccomment::detail
