#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topiccomment/core/score/query.hpp"
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/repeats.hpp"

namespace topiccomment::detail {

/// Notices comments that share with an earlier one three quarters of their terms and half of their
/// wording. Terms alone would confuse comments on a narrow subject, or on two sides of a question.
///
/// Two such comments have a term in common among the first quarter of each, by key (the prefix
/// filter of Chaudhuri et al., 2006). So only those terms are looked up.
class NearCopies {
 public:
  bool is_first(const TermVector& terms, const std::string& text) {
    Seen comment{{}, text};
    for (const WeightedTerm& term : terms) comment.keys.push_back(term.key);
    const auto prefix = std::span(comment.keys).first(std::min(terms.size(), terms.size() / 4 + 1));
    Set suspects;
    for (const std::uint64_t key : prefix) {
      const std::span<const std::size_t> holders = by_term_[key];
      for (const std::size_t held : holders.last(std::min(holders.size(), most_compared)))
        suspects.push_back(held);
    }
    make_set(suspects);
    if (std::ranges::any_of(suspects, [&](std::size_t s) { return are_near(comment, firsts_[s]); }))
      return false;
    for (const std::uint64_t key : prefix) by_term_[key].push_back(firsts_.size());
    firsts_.push_back(std::move(comment));
    return true;
  }

 private:
  using Set = std::vector<std::uint64_t>;  ///< Rising.

  /// Near copies score alike, so the latest are the likeliest, and a long list stays quick.
  static constexpr std::size_t most_compared = 32;

  struct Wording {
    std::string letters;
    std::size_t negations;
    Set shingles;
  };

  struct Seen {
    Set keys;
    std::string text;
    std::optional<Wording> known{};

    /// Few comments get so far, but those are compared again and again.
    const Wording& wording() {
      if (!known) {
        const std::string letters = letters_of(text);
        known = {letters, negations(text), shingles(letters)};
      }
      return *known;
    }
  };

  static bool are_near(Seen& a, Seen& b) {
    if (!share_quarters(3, a.keys, b.keys)) return false;
    const Wording& one = a.wording();
    const Wording& other = b.wording();
    return one.letters == other.letters ||
           (one.negations == other.negations && share_quarters(2, one.shingles, other.shingles));
  }

  /// They are stop words, and a few letters, yet they turn a comment round.
  static std::size_t negations(const std::string& text) {
    std::size_t count = 0;
    std::istringstream words(ascii_lower(text));
    for (std::string word; words >> word;) {
      count += word.find("n't") != std::string::npos || word.find("n’t") != std::string::npos ||
               ascii::is_one_of(letters_of(word), {"no", "not", "never", "cannot"});
    }
    return count;
  }

  static bool share_quarters(std::size_t quarters, const Set& a, const Set& b) {
    const std::size_t needed = ceil_div(quarters * std::max(a.size(), b.size()), 4);
    for (std::size_t i = 0, j = 0, shared = 0; shared < needed;) {
      if (shared + std::min(a.size() - i, b.size() - j) < needed) return false;
      const std::uint64_t lower = std::min(a[i], b[j]);
      shared += a[i] == b[j];
      i += a[i] == lower;
      j += b[j] == lower;
    }
    return true;
  }

  /// Every run of five bytes, which needs no knowledge of the language.
  static Set shingles(const std::string& letters) {
    Set runs;
    std::uint64_t run = 0;
    for (const char c : letters) {
      run = (run << 8 | static_cast<unsigned char>(c)) & 0xff'ffff'ffff;
      runs.push_back(run);
    }
    make_set(runs);
    return runs;
  }

  static void make_set(Set& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }

  std::vector<Seen> firsts_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> by_term_;
};

}  // namespace topiccomment::detail
