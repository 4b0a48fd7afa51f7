#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "topiccomment/eval/ngrams.hpp"

namespace topiccomment::detail {

/// Pairs the words of a candidate with those of one reference, in stages.
class MeteorAlignment {
 public:
  MeteorAlignment(std::size_t candidate_length, std::size_t reference_length)
      : partner_(candidate_length, unpaired), taken_(reference_length) {}

  /// Pairs equal words that are still free. Last goes with last, as in NLTK; another order would
  /// change the number of chunks.
  void match(const Words& candidate, const Words& reference) {
    std::unordered_map<std::string_view, std::vector<std::size_t>> free_places;
    for (std::size_t j = 0; j < reference.size(); ++j) {
      if (!taken_[j]) free_places[reference[j]].push_back(j);
    }
    for (std::size_t i = candidate.size(); i-- > 0;) {
      std::vector<std::size_t>& places = free_places[candidate[i]];
      if (partner_[i] != unpaired || places.empty()) continue;
      partner_[i] = places.back();
      taken_[places.back()] = true;
      places.pop_back();
    }
  }

  double score() const {
    constexpr double alpha = 0.9, beta = 3, gamma = 0.5;
    double matches = 0;
    double chunks = 0;
    for (std::size_t i = 0; i < partner_.size(); ++i) {
      if (partner_[i] == unpaired) continue;
      ++matches;
      if (i == 0 || partner_[i - 1] == unpaired || partner_[i - 1] + 1 != partner_[i]) ++chunks;
    }
    if (matches == 0) return 0;
    const double precision = matches / static_cast<double>(partner_.size());
    const double recall = matches / static_cast<double>(taken_.size());
    const double harmonic_mean = precision * recall / (alpha * precision + (1 - alpha) * recall);
    return harmonic_mean * (1 - gamma * std::pow(chunks / matches, beta));
  }

 private:
  static constexpr std::size_t unpaired = std::numeric_limits<std::size_t>::max();

  std::vector<std::size_t> partner_;
  std::vector<bool> taken_;
};

/// METEOR against the best reference, as NLTK computes it with exact and stem matches and no
/// synonyms. What `stem` returns need be valid only until its next call.
template <std::invocable<std::string_view> Stem>
double meteor(const Generated& item, const Stem& stem) {
  const auto stems_of = [&](const Words& words) {
    Words stems;
    for (const std::string_view word : words) stems.emplace_back(stem(word));
    return stems;
  };
  const Words candidate_stems = stems_of(item.candidate);
  double best = 0;
  for (const Words& reference : item.references) {
    MeteorAlignment aligned(item.candidate.size(), reference.size());
    aligned.match(item.candidate, reference);
    aligned.match(candidate_stems, stems_of(reference));
    best = std::max(best, aligned.score());
  }
  return best;
}

}  // namespace topiccomment::detail
