#pragma once

// The tokens of a text that is to be written back: words and punctuation, as they were spelled.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/text/tokenizer.hpp"

#ifdef TOPICCOMMENT_HAS_UNICODE
#include "topiccomment/text/unicode_pieces.hpp"
#endif

namespace topiccomment::detail {

struct PieceSettings {
  TokenizerKind kind = TokenizerKind::unicode;
  bool number_placeholder = false;
  std::size_t longest = 50;  ///< Tokens past this many are cut.
  WordRules rules = WordRules::second;
};

struct Piece {
  std::string_view text;
  bool after_space;
};

inline constexpr std::string_view address_placeholder = "<url>";
inline constexpr std::string_view number_placeholder = "<number>";

/// Each word with its apostrophes, and each other mark, is one piece. One thread at a time.
class PieceSplitter {
 public:
  /// Throws ArgumentError for a tokeniser that this build leaves out.
  explicit PieceSplitter(const PieceSettings& settings) : settings_(settings) {
    require_available({settings.kind});
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (settings.kind == TokenizerKind::unicode) unicode_.emplace();
#endif
  }

  /// Calls `take` with each piece, and returns whether the text was cut. Throws as Tokenizer does.
  template <std::invocable<Piece> Take>
  bool split(std::string_view text, const Take& take) {
    require_short(text);
    std::size_t count = 0;
    bool after_space = true;
    const auto emit = [&](std::string_view piece) {
      if (piece == " ") return after_space = true;
      if (++count > settings_.longest) return false;
      take(Piece{piece, std::exchange(after_space, false)});
      return true;
    };
    std::size_t done = 0;
    for (const auto [start, end] : addresses(text)) {
      if (!split_plain(text.substr(done, start - done), emit) || !emit(address_placeholder))
        return true;
      done = end;
    }
    return !split_plain(text.substr(done), emit);
  }

  /// The one form that all of a word's spellings share.
  std::string folded(std::string_view piece) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (unicode_) return unicode_->folded(piece);
#endif
    return std::string(piece);
  }

  bool is_word([[maybe_unused]] std::string_view piece) const {
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (unicode_ && piece != address_placeholder && piece != number_placeholder)
      return UnicodePieces::is_word(piece);
#endif
    return true;
  }

  /// Throws ArgumentError in a build without ICU.
  static bool is_roman([[maybe_unused]] std::string_view text) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    return UnicodePieces::is_roman(text);
#else
    throw ArgumentError("the Roman-alphabet filter needs ICU (topiccomment::unicode)");
#endif
  }

 private:
  /// The first rules know only web addresses. Closing punctuation is no part of one.
  std::vector<Address> addresses(std::string_view text) const {
    if (settings_.rules != WordRules::first) return AddressFinder::find(text);
    std::vector<Address> all;
    for (std::size_t start = 0, done = 0; start < text.size(); ++start) {
      const std::string_view rest = text.substr(start);
      const bool inside_word = start > done && ascii::is_letter(text[start - 1]);
      if (inside_word || !(rest.starts_with("http://") || rest.starts_with("https://") ||
                           rest.starts_with("www.")))
        continue;
      const std::string_view address = rest.substr(0, rest.find_first_of(ascii_spaces));
      done = start + address.find_last_not_of(".,;:!?)]>\"'") + 1;
      all.push_back({start, done});
      start = done - 1;
    }
    return all;
  }

  bool is_replaced_number(std::string_view piece) const {
    return settings_.number_placeholder && piece[0] >= '0' && piece[0] <= '9' &&
           piece.find_first_not_of("0123456789.,") == std::string_view::npos;
  }

  template <std::predicate<std::string_view> Emit>
  bool split_plain(std::string_view text, const Emit& emit) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    // Unicode's rules would keep "end.Next" whole, and some releases of ICU "@name".
    const std::string_view marks = settings_.rules == WordRules::first ? ".,:;" : ".,:;@";
    const auto emit_parts = [&](std::string_view piece) {
      if (is_replaced_number(piece)) return emit(number_placeholder);
      while (!piece.empty()) {
        const std::size_t size =
            std::clamp<std::size_t>(piece.find_first_of(marks), 1, piece.size());
        if (!emit(piece.substr(0, size))) return false;
        piece.remove_prefix(size);
      }
      return true;
    };
    if (unicode_) return unicode_->for_each(text, emit_parts);
#endif
    bool going = true;
    split_at_spaces(text, [&](std::string_view word) {
      going = going && emit(" ") && emit(is_replaced_number(word) ? number_placeholder : word);
    });
    return going && emit(" ");
  }

  PieceSettings settings_;
#ifdef TOPICCOMMENT_HAS_UNICODE
  std::optional<UnicodePieces> unicode_;
#endif
};

}  // namespace topiccomment::detail
