#pragma once

// Needs ICU, which the target topiccomment::unicode links.

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "topiccomment/text/icu.hpp"

namespace topiccomment::detail {

/// Splits text at Unicode's word breaks, and keeps its case and punctuation. One thread at a time.
class UnicodePieces {
 public:
  /// Calls `take` with each piece, and " " for any white space, until it returns false.
  template <std::predicate<std::string_view> Take>
  bool for_each(std::string_view utf8, const Take& take) {
    while (!utf8.empty()) {
      normalize(normal_form(icu::Normalizer2::getNFCInstance), to_utf16(take_window(utf8)), text_);
      breaks_->setText(text_);
      for (std::int32_t start = breaks_->first(), end = breaks_->next();
           end != icu::BreakIterator::DONE; start = end, end = breaks_->next()) {
        if (!take(piece(start, end))) return false;
      }
    }
    return true;
  }

  std::string folded(std::string_view piece) {
    std::string result;
    normalize(case_folding(), to_utf16(piece), scratch_);
    return scratch_.toUTF8String(result);
  }

  /// Whether it starts with a letter or a digit.
  static bool is_word(std::string_view piece) {
    return u_isalnum(to_utf16(piece).char32At(0)) != 0;
  }

  /// Whether every letter is of the Latin script.
  static bool is_roman(std::string_view utf8) {
    const icu::UnicodeString text = to_utf16(utf8);
    for (std::int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
      const UChar32 c = text.char32At(i);
      if (u_isalpha(c) != 0 && uscript_hasScript(c, USCRIPT_LATIN) == 0) return false;
    }
    return true;
  }

 private:
  std::string_view piece(std::int32_t start, std::int32_t end) {
    const UChar32 first = text_.char32At(start);
    if (u_isUWhiteSpace(first) != 0 || u_iscntrl(first) != 0) return " ";
    piece_.clear();
    return text_.tempSubStringBetween(start, end).toUTF8String(piece_);
  }

  std::unique_ptr<icu::BreakIterator> breaks_ = word_breaks();
  icu::UnicodeString text_;
  icu::UnicodeString scratch_;
  std::string piece_;
};

}  // namespace topiccomment::detail
