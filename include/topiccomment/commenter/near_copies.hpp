#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "topiccomment/core/score/query.hpp"

namespace topiccomment::detail {

/// Notices comments that share three quarters of their terms with an earlier one, both ways.
///
/// Two such comments have a term in common among the first quarter of each, by key (the prefix
/// filter of Chaudhuri et al., 2006). So only those terms are looked up.
class NearCopies {
 public:
  bool is_first(const TermVector& terms) {
    const auto prefix = std::span(terms).first(std::min(terms.size(), terms.size() / 4 + 1));
    std::vector<std::size_t> suspects;
    for (const WeightedTerm& term : prefix) {
      const std::span<const std::size_t> holders = by_term_[term.key];
      for (const std::size_t held : holders.last(std::min(holders.size(), most_compared)))
        suspects.push_back(held);
    }
    std::ranges::sort(suspects);
    suspects.erase(std::unique(suspects.begin(), suspects.end()), suspects.end());
    if (std::ranges::any_of(suspects, [&](std::size_t s) { return are_near(terms, firsts_[s]); }))
      return false;
    for (const WeightedTerm& term : prefix) by_term_[term.key].push_back(firsts_.size());
    firsts_.push_back(terms);
    return true;
  }

 private:
  /// Near copies score alike, so the latest are the likeliest, and a long list stays quick.
  static constexpr std::size_t most_compared = 32;

  static bool are_near(const TermVector& a, const TermVector& b) {
    const std::size_t needed = ceil_div(3 * std::max(a.size(), b.size()), 4);
    std::size_t shared = 0;
    for (std::size_t i = 0, j = 0; shared < needed;) {
      if (shared + std::min(a.size() - i, b.size() - j) < needed) return false;
      const std::uint64_t lower = std::min(a[i].key, b[j].key);
      shared += a[i].key == b[j].key;
      i += a[i].key == lower;
      j += b[j].key == lower;
    }
    return true;
  }

  std::vector<TermVector> firsts_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> by_term_;
};

}  // namespace topiccomment::detail
