#pragma once

// From encoded rows to stored ones.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/search/comment_threads_builder.hpp"

namespace topiccomment::detail {

/// Add rows, then `finish`. They all have the same parts, except that some may lack the last dense
/// ones, and get zeros for those.
class RowsBuilder {
 public:
  std::size_t size() const { return scales_.size(); }

  /// Weights are rounded up to 16 bits, so that a shared term always counts, and each vector to 16
  /// bits on a scale of its own. Throws InputError for a vector or bias that is not finite.
  void add(const EncodedRows& rows) {
    make_room(rows.dense_parts, rows.dense.cols());
    for (const auto& [name, bias] : rows.biases) {
      require<InputError>(all_finite(std::span(bias)), "a bias is a NaN or an infinite value");
      biases_[name].insert(biases_[name].end(), bias.begin(), bias.end());
    }
    for (std::size_t r = 0; r < rows.size(); ++r) {
      for (const WeightedTerm& term : rows.terms[r])
        add_term(term.key, fixed_weight(std::ceil(term.weight * full_weight), full_weight));
      add_vector(rows.dense.view().slice(r, 1).elements());
      end_row(rows.threads.empty() ? CommentThread{} : rows.threads[r],
              rows.source_shares.empty() ? 0 : rows.source_shares[r]);
    }
  }

  /// Whether `stored` has the same parts as the rows so far.
  bool accepts(const ScoredRows& stored) const {
    const auto name = [](const auto& bias) { return bias.first; };
    const auto [theirs, ours] = std::ranges::mismatch(stored.dense_parts, dense_parts_);
    return size() == 0 || ((theirs == stored.dense_parts.end() || ours == dense_parts_.end()) &&
                           std::ranges::equal(stored.biases, biases_, {}, name, name));
  }

  /// Stored rows, unchanged.
  void add(const ScoredRows& from, std::span<const std::size_t> chosen) {
    const RowsView& rows = from.rows;
    make_room(from.dense_parts, rows.dense.cols);
    const std::vector<CommentThread> threads = read_threads(from.threads);
    for (const std::size_t row : chosen) {
      for (const auto& [name, bias] : from.biases) biases_[name].push_back(bias[row]);
      rows.for_each_term(
          row, [&](std::uint32_t id, std::uint32_t weight) { add_term(rows.keys[id], weight); });
      dense_.insert(dense_.end(), rows.dense.row(row), rows.dense.row(row + 1));
      scales_.push_back(rows.dense_scales[row]);
      threads.empty() ? end_row({}, 0)
                      : end_row(threads[rows.threads[row]], rows.source_shares[row]);
    }
  }

  /// The rows, with no screens yet: they can be scored, but not searched.
  ScoredRows finish() && {
    ScoredRows stored{.dense_parts = std::move(dense_parts_)};
    store_terms(stored);
    const std::size_t rows = size();
    for (auto& [name, bias] : biases_) {
      bias.resize(round_up(rows, group_rows));
      stored.biases[name] = stored.keep(std::move(bias));
    }
    stored.rows.dense = {stored.keep(std::move(dense_)).data, rows, dimensions_};
    stored.rows.dense_scales = stored.keep(std::move(scales_));
    std::move(threads_).finish(stored);
    *this = {};
    return stored;
  }

 private:
  void make_room(const std::vector<DensePart>& parts, std::size_t dimensions) {
    if (dimensions < dimensions_) return;
    dense_parts_ = parts;
    if (dimensions == dimensions_) return;
    std::vector<std::int16_t> wider(size() * dimensions);
    for (std::size_t r = 0; r < size(); ++r)
      std::copy_n(dense_.data() + r * dimensions_, dimensions_, wider.data() + r * dimensions);
    dense_ = std::move(wider);
    dimensions_ = dimensions;
  }

  void end_row(const CommentThread& thread, float source_share) {
    starts_.push_back(static_cast<std::uint32_t>(ids_.size()));
    dense_.resize(size() * dimensions_);
    threads_.add_row(thread, source_share);
  }

  void add_term(std::uint64_t key, std::uint32_t weight) {
    ids_.push_back(dictionary_.add(key));
    weights_.push_back(static_cast<std::uint16_t>(weight));
  }

  void add_vector(std::span<const float> vector) {
    constexpr double largest_value = 0x7fff;
    require<InputError>(all_finite(vector), "a vector holds a NaN or an infinite value");
    float largest = 0;
    for (const float value : vector) largest = std::max(largest, std::abs(value));
    scales_.push_back(static_cast<float>(largest / largest_value));
    const double factor = largest > 0 ? largest_value / largest : 0;
    for (const float value : vector)
      dense_.push_back(static_cast<std::int16_t>(value * factor + std::copysign(0.5, value)));
  }

  /// Numbers the terms by falling document frequency, and then by key.
  void store_terms(ScoredRows& stored) const {
    const std::vector<std::uint64_t>& keys = dictionary_.keys;
    std::vector<std::uint32_t> frequencies(keys.size());
    for (const std::uint32_t id : ids_) ++frequencies[id];
    std::vector<std::uint32_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
      return std::pair(frequencies[b], keys[a]) < std::pair(frequencies[a], keys[b]);
    });
    TermDictionary sorted;
    std::vector<std::uint64_t> new_ids(keys.size());
    for (const std::uint32_t id : order) new_ids[id] = sorted.add(keys[id]);

    std::vector<std::uint32_t> starts{0};
    std::vector<std::uint32_t> terms;
    terms.reserve(ids_.size() + size());
    std::vector<std::uint64_t> row;
    for (std::size_t r = 0; r < size(); ++r) {
      row.clear();
      for (std::size_t i = starts_[r]; i < starts_[r + 1]; ++i)
        row.push_back(new_ids[ids_[i]] << 16 | weights_[i]);
      std::sort(row.begin(), row.end());
      std::uint64_t previous = 0;
      for (const std::uint64_t term : row) {
        for (; (term >> 16) - previous > 0xffff; previous += 0xffff) terms.push_back(0xffff0000);
        terms.push_back(static_cast<std::uint32_t>(term - (previous << 16)));
        previous = term >> 16;
      }
      starts.push_back(static_cast<std::uint32_t>(terms.size()));
    }
    stored.rows.keys = stored.keep(std::move(sorted.keys));
    stored.rows.dictionary = stored.keep(std::move(sorted.slots));
    stored.rows.starts = stored.keep(std::move(starts));
    stored.rows.terms = stored.keep(std::move(terms));
  }

  TermDictionary dictionary_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<std::uint32_t> ids_;
  std::vector<std::uint16_t> weights_;
  std::vector<DensePart> dense_parts_;
  std::size_t dimensions_ = 0;
  std::vector<std::int16_t> dense_;
  std::vector<float> scales_;
  ByName<std::vector<float>> biases_;
  CommentThreadsBuilder threads_;
};

}  // namespace topiccomment::detail
