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
    if (pool.sketch.first_blocks.empty())
      pool_.sketch =
          sketch_
              .emplace(context_->threads, context_->instructions, pool.vectors,
                       group_by_largest(context_->threads, context_->instructions, pool.vectors))
              .view();
  }

  /// Takes checked arguments: finite queries, and k from 1 to the pool's size.
  void search(MatrixView<const float> queries, const SearchOptions& options,
              std::span<std::vector<Hit>> results) const {
    // A pool of one tile cannot be split, so its queries are.
    const std::size_t share =
        pool_.sketch.groups() <= groups_a_tile ? queries_a_pass : queries.rows;
    context_->threads.for_tiles(queries.rows, share, [&](Tile tile) {
      for (std::size_t first = tile.begin; first < tile.end; first += queries_a_pass) {
        const std::size_t count = std::min(queries_a_pass, tile.end - first);
        run_pass(queries.slice(first, count), for_queries(options, first, count),
                 results.subspan(first, count));
      }
    });
  }

 private:
  /// Enough to share each block's reading, and few enough that their terms stay in the cache.
  static constexpr std::size_t queries_a_pass = 128;
  static constexpr std::size_t groups_a_tile = 16;

  void run_pass(MatrixView<const float> queries, const SearchOptions& options,
                std::span<std::vector<Hit>> results) const {
    const DenormalGuard exact(Denormals::keep);
    ThreadPool& threads = context_->threads;
    Pass pass(threads, context_->instructions, pool_, queries, options);
    std::vector<std::uint32_t> all(queries.rows);
    std::iota(all.begin(), all.end(), 0U);
    if (!pool_.sketch.order.empty()) {
      threads.for_tiles(all.size(), 1, [&](Tile tile) { seed(pass, all[tile.index]); });
      pass.forget_hits();
    }
    std::vector<std::optional<Scan>> scans(threads.threads());
    threads.for_tiles(pool_.sketch.groups(), groups_a_tile, [&](Tile tile) {
      std::optional<Scan>& scan = scans[tile.worker];
      (scan ? *scan : scan.emplace(pass)).visit(tile.begin, tile.end, all);
    });
    pass.write(results);
  }

  /// Where like rows lie together, a query's best may all come late. So it first visits the few
  /// groups whose centres score highest, to start with a high threshold.
  void seed(Pass& pass, std::uint32_t query) const {
    const SketchView& sketch = pool_.sketch;
    TopK best(std::min<std::size_t>(4, 1 + sketch.groups() / 64));
    for (std::size_t group = 0; group < sketch.groups(); ++group) {
      const float score =
          sum_columns(OneLane{}, sketch.dimensions(),
                      [centre = sketch.centres.row(group), elements = pass.queries.row(query)](
                          std::size_t d) { return centre[d] * elements[d]; });
      if (score > best.threshold()) best.offer({group, score});
    }
    Scan scan(pass);
    for (const Hit hit : best.unsorted()) scan.visit(hit.row, hit.row + 1, {&query, 1});
  }

  std::shared_ptr<Context> context_;
  SketchedVectors pool_;
  std::optional<Sketch> sketch_;
};

}  // namespace topiccomment::detail::cpu
