#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topiccomment/text/block_words.hpp"
#include "topiccomment/text/markup.hpp"

namespace topiccomment::detail {

/// Finds words and phrases in a text, however they are written; docs/data.md has the rules. It
/// takes only the stemmer from a model, so it is as strict with an old one. One thread at a time.
class BlockList {
 public:
  /// An entry with a symbol, such as "a$$", is matched letter for letter. Throws ArgumentError for
  /// any other with no word in it.
  BlockList(const TokenizerSettings& settings, std::span<const std::string> entries)
      : reader_(settings.stemmer) {
    for (const std::string& entry : entries) {
      const std::vector<std::string> parts = split_list(entry);
      require(!parts.empty(), "the block list's entry '", entry, "' holds no word");
      for (const std::string& part : parts) add(part);
    }
  }

  /// The text counts as it is stored, and as a browser would show it or its links.
  bool blocks(std::string_view text) {
    if (text.empty()) return false;
    if (holds_entry(text)) return true;
    std::string shown;
    try {
      shown = percent_decoded(plain_text(text));
    } catch (const InputError&) {
      return true;  // what cannot be read cannot be cleared
    }
    if (shown != text && holds_entry(shown)) return true;
    // A zero-width space or an asterisk may part two words, as it has so far, or hide inside one.
    const std::string joined = replaced(replaced(shown, "\u200b", ""), "*", "");
    if (joined.size() != shown.size() && holds_entry(joined)) return true;
    // Names and addresses end in numbers, as in "idiot99".
    if (std::ranges::none_of(shown, ascii::is_digit)) return false;
    std::ranges::replace_if(shown, ascii::is_digit, '0');
    return holds_phrase(replaced(shown, "0", " 0 "));
  }

 private:
  using Phrase = std::vector<BlockWord>;

  static std::string percent_decoded(std::string_view text) {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
      unsigned char byte = 0;
      const char* const digits = text.data() + i + 1;
      const bool escape = text[i] == '%' && i + 2 < text.size() &&
                          std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
      result += escape ? static_cast<char>(byte) : text[i];
      if (escape) i += 2;
    }
    return result;
  }

  /// At the commas of other scripts, and at semicolons. An ASCII comma is the caller's to split at,
  /// since it may belong to a phrase.
  static std::vector<std::string> split_list(std::string list) {
    for (const char* separator : {"，", "、", "､", "﹐", "﹑", "،", "፣", "；", "؛", ";"})
      list = replaced(list, separator, "\n");
    std::istringstream lines(replaced(list, "\u3000", " "));
    std::vector<std::string> entries;
    for (std::string entry; std::getline(lines >> std::ws, entry);)
      entries.push_back(entry.substr(0, entry.find_last_not_of(ascii_spaces) + 1));
    return entries;
  }

  void add(std::string_view entry) {
    if (entry.find_first_of("!#$%&*+/=?@^~") != std::string_view::npos)
      return literals_.push_back(BlockWordReader::letters(entry));
    Phrase phrase;
    reader_.for_each_word(entry, [&](BlockWord word) { phrase.push_back(std::move(word)); });
    require(!phrase.empty(), "the block list's entry '", entry, "' holds no word");
    longest_phrase_ = std::max(longest_phrase_, phrase.size());
    by_last_word_.emplace(phrase.back().letters, phrases_.size());
    by_last_word_.emplace(phrase.back().stem, phrases_.size());
    by_last_word_.emplace(reader_.plural(phrase.back().letters), phrases_.size());
    phrases_.push_back(std::move(phrase));
  }

  bool holds_entry(std::string_view text) { return holds_literal(text) || holds_phrase(text); }

  bool holds_literal(std::string_view text) const {
    if (literals_.empty()) return false;
    const std::string letters = BlockWordReader::letters(text);
    return std::ranges::any_of(literals_, [&](const std::string& literal) {
      return letters.find(literal) != std::string::npos;
    });
  }

  bool holds_phrase(std::string_view text) {
    bool found = false;
    Phrase latest;
    reader_.for_each_word(text, [&](BlockWord word) {
      if (latest.size() > longest_phrase_) latest.erase(latest.begin());
      const BlockWord& last = latest.emplace_back(std::move(word));
      found = found || ends_in_phrase(latest, last.letters) || ends_in_phrase(latest, last.stem);
    });
    return found;
  }

  bool ends_in_phrase(std::span<const BlockWord> words, const std::string& key) const {
    const auto matches = [&](const BlockWord& entry, const BlockWord& word) {
      return reader_.matches(entry, word);
    };
    const auto [first, last] = by_last_word_.equal_range(key);
    return std::any_of(first, last, [&](const auto& found) {
      const Phrase& phrase = phrases_[found.second];
      return std::ranges::equal(phrase, words.last(std::min(phrase.size(), words.size())), matches);
    });
  }

  BlockWordReader reader_;
  std::vector<Phrase> phrases_;
  std::unordered_multimap<std::string, std::size_t> by_last_word_;  ///< And its stem and plural.
  std::size_t longest_phrase_ = 0;
  std::vector<std::string> literals_;
};

}  // namespace topiccomment::detail
