#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/search/scan.hpp"
#include "topiccomment/cpu/search/sketch.hpp"

namespace topiccomment::detail::cpu {

/// Exact top-k on the CPU. Threads split the pool, so even one query uses them all.
class Searcher {
 public:
  /// Sketches the pool, unless it comes with a sketch.
  Searcher(std::shared_ptr<Context> context, const SketchedVectors& pool)
      : context_(std::move(context)), pool_(pool) {
    if (pool.sketch.centre.empty())
      pool_.sketch =
          sketch_.emplace(context_->threads, context_->instructions, pool.vectors).view();
  }

  /// Takes checked arguments: finite queries, and k from 1 to the pool's size.
  void search(MatrixView<const float> queries, const SearchOptions& options,
              std::span<std::vector<Hit>> results) const {
    // A pool of one tile cannot be split, so its queries are.
    const std::size_t share = blocks() <= blocks_a_tile ? queries_a_pass : queries.rows;
    context_->threads.for_tiles(queries.rows, share, [&](Tile tile) {
      for (std::size_t first = tile.begin; first < tile.end; first += queries_a_pass) {
        const std::size_t count = std::min(queries_a_pass, tile.end - first);
        run_pass(queries.slice(first, count), for_queries(options, first, count),
                 results.subspan(first, count));
      }
    });
  }

 private:
  /// Few enough that their codes stay in the first-level cache beside a block.
  static constexpr std::size_t queries_a_pass = 128;
  static constexpr std::size_t blocks_a_tile = 2048;

  std::size_t blocks() const { return pool_.sketch.heads.rows; }

  void run_pass(MatrixView<const float> queries, const SearchOptions& options,
                std::span<std::vector<Hit>> results) const {
    const DenormalGuard exact(Denormals::keep);
    Pass pass(context_->instructions, pool_, queries, options);
    std::vector<std::uint32_t> all(queries.rows);
    std::iota(all.begin(), all.end(), 0U);
    std::vector<std::optional<Scan>> scans(context_->threads.threads());
    context_->threads.for_tiles(blocks(), blocks_a_tile, [&](Tile tile) {
      std::optional<Scan>& scan = scans[tile.worker];
      (scan ? *scan : scan.emplace(pass)).visit(tile.begin, tile.end, all);
    });
    pass.write(results);
  }

  std::shared_ptr<Context> context_;
  SketchedVectors pool_;
  std::optional<Sketch> sketch_;
};

}  // namespace topiccomment::detail::cpu
