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
  /// Throws ArgumentError for an entry with no word in it.
  BlockList(const TokenizerSettings& settings, std::span<const std::string> entries)
      : tokenizer_(settings) {
    for (const std::string& entry : entries) {
      phrases_.push_back(stems(entry));
      require(!phrases_.back().empty(), "the block list's entry '", entry, "' holds no word");
    }
  }

  bool blocks(std::string_view text) {
    const std::string read = stems(text);
    return std::ranges::any_of(phrases_, [&](const std::string& phrase) {
      return read.find(phrase) != std::string::npos;
    });
  }

 private:
  /// Spaces round each stem keep "ass" from matching "class". Scripts from U+3000 up get none,
  /// since where a Chinese word ends is the segmenter's guess.
  std::string stems(std::string_view text) {
    std::string all;
    tokenizer_.for_each_word(text, [&](std::string_view word) {
      const std::string_view edge = static_cast<unsigned char>(word.front()) < 0xe3 ? " " : "";
      const std::string lower = ascii_lower(std::string(word));
      all.append(edge).append(tokenizer_.stem(lower)).append(edge);
    });
    return all;
  }

  Tokenizer tokenizer_;
  std::vector<std::string> phrases_;
};

}  // namespace topiccomment::detail
