#pragma once

// What a device is asked when it searches by the score.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/core/score/matched_query.hpp"
#include "topiccomment/core/top_k.hpp"

namespace topiccomment::detail {

/// Whatever a device keeps of an object between searches, such as its copy on a GPU. It goes with
/// the object, and the device guards it. An object is only ever given to one device.
using DeviceCopy = std::shared_ptr<void>;

/// At most `most_segment_rows` rows in host memory, ready to be scored and searched.
struct ScoredRows {
  RowsView rows{};
  ScreensView screens{};
  CommentThreadsView threads{};
  ByName<Column<float>> biases{};  ///< Each is padded to whole groups.
  ByName<BiasScreen> bias_screens{};
  ThreadPlaces thread_places{};
  std::vector<DensePart> dense_parts{};
  std::vector<std::shared_ptr<const void>> owners{};  ///< What keeps the arrays alive.
  mutable DeviceCopy device_copy{};

  std::size_t size() const { return rows.size(); }

  /// Whether it has the bias that `query` asks for, and no dense part that the query ends inside.
  bool serves(const Query& query) const {
    std::size_t end = 0;
    for (const DensePart& part : dense_parts) {
      if (end < query.dense.size()) end += part.dimensions;
    }
    return end <= query.dense.size() && (query.bias.empty() || biases.contains(query.bias));
  }

  std::uint64_t thread_key(std::size_t row) const {
    return threads.size() == 0 ? no_thread : threads.keys[rows.threads[row]];
  }

  MatchedQuery match(const Query& query) const {
    return {rows, threads, query, query.bias.empty() ? nullptr : biases.at(query.bias).data};
  }

  /// Makes the screens that no file holds.
  void add_quick_screens() {
    for (const auto& [name, bias] : biases) bias_screens.emplace(name, bias.elements());
    thread_places = {rows, threads.size()};
  }

  /// Takes over an array of `cols` columns.
  template <std::ranges::contiguous_range Values>
  auto keep(Values values, std::size_t cols = 1) {
    const auto kept = std::make_shared<const Values>(std::move(values));
    owners.push_back(kept);
    return Column<typename Values::value_type>{kept->data(), cols == 0 ? 0 : kept->size() / cols,
                                               cols};
  }
};

/// Calls `visit(name, array)` for each array of the two views. Files and GPUs copy by this list.
void for_each_array(std::convertible_to<RowsView> auto& rows,
                    std::convertible_to<ScreensView> auto& screens, const auto& visit) {
  visit("terms.keys", rows.keys);
  visit("terms.dictionary", rows.dictionary);
  visit("terms.starts", rows.starts);
  visit("terms.rows", rows.terms);
  visit("terms.bitmaps", screens.bitmaps);
  visit("terms.bitmap_weights", screens.bitmap_weights);
  visit("terms.bitmap_scales", screens.bitmap_scales);
  visit("terms.postings", screens.postings);
  visit("terms.list_starts", screens.list_starts);
  visit("terms.tile_starts", screens.tile_starts);
  visit("dense.rows", rows.dense);
  visit("dense.scales", rows.dense_scales);
  visit("dense.coarse.centroids", screens.coarse.centroids);
  visit("dense.coarse.codes", screens.coarse.codes);
  visit("dense.coarse.errors", screens.coarse.errors);
  visit("dense.fine.centroids", screens.fine.centroids);
  visit("dense.fine.codes", screens.fine.codes);
  visit("dense.fine.errors", screens.fine.errors);
  visit("threads.rows", rows.threads);
  visit("threads.source_shares", rows.source_shares);
  visit("families", screens.families);
}

/// A bit for each row of a segment, set if it may be found. Bits past the last row mean nothing.
struct RowMask {
  explicit RowMask(std::size_t rows) : words(ceil_div(rows, group_rows), ~std::uint64_t{0}) {}

  bool allows(std::size_t row) const { return (words[row / 64] >> row % 64 & 1) != 0; }
  void hide(std::size_t row) { words[row / 64] &= ~(std::uint64_t{1} << row % 64); }

  std::vector<std::uint64_t> words;
  mutable DeviceCopy device_copy{};
};

struct MaskedRows {
  std::shared_ptr<const ScoredRows> segment;
  std::shared_ptr<const RowMask> mask{};  ///< Null if every row may be found.

  bool allows(std::size_t row) const { return !mask || mask->allows(row); }

  /// Also hides the rows that `passes` turns down, by a mask of its own.
  template <std::predicate<std::size_t> Passes>
  void keep_if(const Passes& passes) {
    const auto narrowed = std::make_shared<RowMask>(segment->size());
    if (mask) narrowed->words = mask->words;
    for (std::size_t row = 0; row < segment->size(); ++row) {
      if (narrowed->allows(row) && !passes(row)) narrowed->hide(row);
    }
    mask = narrowed;
  }
};

using HitLists = std::vector<std::vector<Hit>>;

/// For each query, the k rows with the highest `exact_score`, best first, leaving out those that
/// are no match. Rows are numbered on through the segments, and ties go to the lower.
struct ScoreSearch {
  std::span<const MaskedRows> segments;  ///< None is empty, and each serves every query.
  std::span<const Query> queries;
  std::size_t k;  ///< From 1 to the number of rows.
  /// 1 for an exact search. Below that a device may miss some hits, and read only the terms that
  /// hold this share of a query's squared weight. The scores of the hits are still exact.
  float effort = 1;
};

}  // namespace topiccomment::detail
