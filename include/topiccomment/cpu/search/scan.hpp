#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include "topiccomment/core/denormal_guard.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cpu/search/batch_screen.hpp"
#include "topiccomment/cpu/search/screen.hpp"

namespace topiccomment::detail::cpu {

/// One query's best hits so far. All threads share them, so each screens by the best threshold.
struct SharedBest {
  TopK hits{1};
  std::atomic<float> threshold = -std::numeric_limits<float>::infinity();
  std::mutex mutex;

  void offer(Hit hit) {
    if (hit.score < threshold.load(std::memory_order_relaxed)) return;
    const std::lock_guard lock(mutex);
    hits.offer(hit);
    threshold.store(std::max(threshold.load(), hits.threshold()), std::memory_order_relaxed);
  }
};

/// Some queries against one pool: what its threads share.
struct Pass {
  Pass(InstructionSet set, const SketchedVectors& searched, MatrixView<const float> asked,
       const SearchOptions& wanted, RowOrder rows = {}, Allowance allowance = Allowance::worst_case)
      : instructions(set),
        pool(searched),
        order(rows),
        queries(asked),
        options(wanted),
        coded(set, pool.sketch, queries, allowance),
        best(queries.rows) {
    for (SharedBest& one : best) one.hits = TopK(options.k);
    for (std::size_t q = 0; q < options.min_scores.size(); ++q)
      best[q].threshold = options.min_scores[q];
  }

  void write(std::span<std::vector<Hit>> results) const {
    for (std::size_t q = 0; q < best.size(); ++q) {
      results[q].assign(best[q].hits.unsorted().begin(), best[q].hits.unsorted().end());
      keep_best(results[q], options.k);
    }
  }

  InstructionSet instructions;
  const SketchedVectors& pool;
  RowOrder order;
  MatrixView<const float> queries;
  SearchOptions options;
  CodedQueries coded;
  std::vector<SharedBest> best;
};

/// One thread's share of a pass: it screens blocks and rescores the survivors in float.
class Scan {
 public:
  explicit Scan(Pass& pass)
      : pass_(pass),
        survivors_(std::max(most_pairs, streams * pass.queries.rows)),
        bounds_(survivors_.size()),
        gathered_bias_(most_blocks),
        unpacked_(BatchScreen::unpacked_bytes(pass.pool.sketch)) {}

  /// Blocks `first` to `end`, for the queries that are `asking`: from 1 to 65,536 of them.
  void visit(std::size_t first, std::size_t end, std::span<const std::uint32_t> asking) {
    const DenormalGuard exact(Denormals::keep);  // so that tiny scores rank as on a GPU
    asking_ = asking;
    queries_.clear();
    for (const std::uint32_t q : asking) {
      queries_.push_back(pass_.coded.all()[q]);
      update_limit(queries_.size() - 1);
      if (std::isinf(queries_.back().limit)) strip_steps_ = 1;
    }
    const MatrixView<const std::uint8_t> heads = pass_.pool.sketch.heads;
    const std::size_t widest =
        std::clamp(most_pairs / asking.size(), streams, most_blocks) / streams;
    const std::size_t steps = ceil_div(end - first, streams);
    for (std::size_t step = 0; step < steps;) {
      const std::size_t strip_end = std::min(steps, step + std::min(widest, strip_steps_));
      std::size_t count = 0;
      for (; step < strip_end; ++step) {
        for (std::size_t stream = 0; stream < streams; ++stream) {
          const std::size_t index = first + stream * steps + step;
          blocks_[count++] = index < end ? Block{index, heads.row(index), no_bias.lanes.data()}
                                         : Block{first, heads.row(first), no_chance.lanes.data()};
        }
      }
      screen(std::span(blocks_).first(count));
      strip_steps_ = std::min(most_blocks, strip_steps_ + 1 + strip_steps_ / 2);
    }
  }

 private:
  static constexpr std::size_t most_pairs = 2048;
  static constexpr std::size_t most_blocks = 128;
  static constexpr RowValues no_bias{};
  /// Marks a block that only fills up a step.
  static constexpr RowValues no_chance = [] {
    RowValues values{};
    values.lanes.fill(-std::numeric_limits<float>::infinity());
    return values;
  }();

  /// Past the pool's rows for a lane that only pads its block.
  std::size_t row_at(std::size_t place) const {
    return pass_.order.empty() ? place : pass_.order[place];
  }

  static bool is_filler(Block block) { return block.bias == no_chance.lanes.data(); }

  const float* bias_of(std::size_t block, RowValues& gathered) const {
    const std::span<const float> bias = pass_.options.bias;
    const std::size_t first = block * block_rows;
    if (pass_.order.empty() && first + block_rows <= bias.size()) return &bias[first];
    for (std::size_t lane = 0; lane < block_rows; ++lane)
      gathered.lanes[lane] = bias[std::min(row_at(first + lane), bias.size() - 1)];
    return gathered.lanes.data();
  }

  void update_limit(std::size_t q) {
    queries_[q].set_threshold(pass_.best[asking_[q]].threshold.load(std::memory_order_relaxed));
  }

  void screen(std::span<Block> blocks) {
    const MatrixView<const float> vectors = pass_.pool.vectors;
    const std::span<const float> bias = pass_.options.bias;
    for (std::size_t b = 0; !bias.empty() && b < blocks.size(); ++b) {
      if (!is_filler(blocks[b]))
        blocks[b].bias = bias_of(blocks[b].index, gathered_bias_.data()[b]);
    }
    std::size_t count = 0;
    const SketchView& sketch = pass_.pool.sketch;
    const bool many = queries_.size() >= 4;
    if (many)
      run_bytes(pass_.instructions,
                BatchScreen{sketch, blocks, queries_, unpacked_.data(), survivors_.data(), count});
    run_bytes(pass_.instructions,
              Screen{sketch, blocks, queries_, many, survivors_.data(), bounds_.data(), count});
    if (strip_steps_ > 1) {  // the first strip has no threshold, and most of it is never read
      for_each_row(count, [&](std::size_t /*query*/, std::size_t row) {
        for (std::size_t c = 0; c < vectors.cols; c += 16) __builtin_prefetch(&vectors(row, c));
      });
    }
    for_each_row(count, [&](std::size_t q, std::size_t row) {
      const float dot = exact_dot(pass_.queries.row(asking_[q]), vectors.row(row), vectors.cols);
      pass_.best[asking_[q]].offer({row, bias.empty() ? dot : dot + bias[row]});
      update_limit(q);
    });
  }

  /// Each surviving row that still reaches its query's limit, which `take` may raise.
  template <std::invocable<std::size_t, std::size_t> Take>
  void for_each_row(std::size_t count, const Take& take) const {
    const std::span<const std::uint8_t> mask = pass_.options.mask;
    for (std::size_t i = 0; i < count; ++i) {
      const Survivor survivor = survivors_.data()[i];
      const Block block = blocks_[survivor.block()];
      for (unsigned rows = is_filler(block) ? 0 : survivor.rows; rows != 0; rows &= rows - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(rows));
        if (bounds_.data()[i].lanes[lane] < queries_[survivor.query()].limit) continue;
        const std::size_t row = row_at(block.index * block_rows + lane);
        if (row < pass_.pool.vectors.rows && (mask.empty() || mask[row] != 0))
          take(survivor.query(), row);
      }
    }
  }

  Pass& pass_;
  std::span<const std::uint32_t> asking_;
  std::vector<CodedQuery> queries_;  ///< Those asking, each with this thread's limit.
  Buffer<Survivor> survivors_;
  Buffer<RowValues> bounds_;
  Buffer<RowValues> gathered_bias_;
  Buffer<std::uint8_t> unpacked_;
  std::array<Block, most_blocks> blocks_{};
  std::size_t strip_steps_ = 1;  ///< How many are screened at once: few, until thresholds settle.
};

}  // namespace topiccomment::detail::cpu
