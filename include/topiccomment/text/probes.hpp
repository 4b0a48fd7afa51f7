#pragma once

// Texts that show whether ICU and Snowball still treat a model's words as they did in training.
// Version numbers cannot: Snowball has none, and most releases of ICU change no word.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/text/reply_vocabulary.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment::detail {

/// Empty in a build without ICU.
inline std::string icu_version() {
#ifdef TOPICCOMMENT_HAS_UNICODE
  UVersionInfo version{};
  u_getVersion(version);
  return join(int{version[0]}, '.', int{version[1]});
#else
  return "";
#endif
}

/// Every word is a term, seen in training or not. These have English endings of each kind, and
/// marks on which releases of ICU differ.
inline constexpr std::string_view fixed_probe =
    "added adding skis skies evenings pasted lateral emergency organization universal biologist "
    "generously communities agreed hopping relational hopefulness electricity adjustable dying "
    "@name key:value Don’t STRAẞE Cafe\u0301 ﬁne Ｗide 3.5";

/// The fixed probe, and the first 2,000 words that are not ASCII. Those also come run together,
/// since only so do they try a dictionary.
template <std::copyable Entry>
std::vector<std::string> probes_of(const std::vector<Entry>& entries,
                                   std::string Entry::*spelling) {
  constexpr std::size_t most_words = 2000;
  constexpr std::size_t words_a_probe = 8;
  std::vector<std::string> probes{std::string(fixed_probe)};
  for (std::size_t i = 0, count = 0; i < entries.size() && count < most_words; ++i) {
    const std::string& word = entries[i].*spelling;
    if (std::ranges::all_of(word, ascii::is_ascii)) continue;
    if (count++ % words_a_probe == 0) probes.emplace_back();
    probes.back().insert(0, word + ' ').append(word);
  }
  return probes;
}

/// What the libraries make of a probe. A space follows each word and each stem.
struct ProbeResult {
  std::string words;
  std::string stems;
};

/// A model's words, with the libraries that find them. One thread at a time.
class Prober {
 public:
  explicit Prober(const Vocabulary& vocabulary) {
    const TokenizerSettings& settings = vocabulary.tokenizer();
    if (!has_unicode || (settings.kind == TokenizerKind::whitespace && settings.stemmer.empty()))
      return;
    tokenizer_.emplace(settings);
    probes_ = probes_of(vocabulary.terms(), &Term::word);
  }

  explicit Prober(const ReplyVocabulary& vocabulary) {
    PieceSettings settings = vocabulary.settings();
    if (!has_unicode || settings.kind == TokenizerKind::whitespace) return;
    settings.longest = std::numeric_limits<std::size_t>::max();
    splitter_.emplace(settings);
    probes_ = probes_of(vocabulary.words(), &ReplyWord::spelling);
  }

  /// None if the model needs neither library, or this build has neither.
  const std::vector<std::string>& probes() const { return probes_; }

  ProbeResult run(std::string_view probe) {
    ProbeResult result;
    if (tokenizer_) {
      for (const std::string& word : tokenizer_->words(probe)) {
        result.words.append(word) += ' ';
        result.stems.append(tokenizer_->stem(word)) += ' ';
      }
    } else if (splitter_) {
      splitter_->split(probe,
                       [&](Piece piece) { result.words += splitter_->folded(piece.text) + ' '; });
    }
    return result;
  }

 private:
  std::optional<Tokenizer> tokenizer_;
  std::optional<PieceSplitter> splitter_;
  std::vector<std::string> probes_;
};

}  // namespace topiccomment::detail
