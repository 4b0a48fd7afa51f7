#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "topiccomment/cpu/search/block_facts.hpp"

// Which rows of some blocks could still be hits, for each query? It reads as little as it can: a
// block's head, and then its other coarse codes and its fine ones only while a row survives.
namespace topiccomment::detail::cpu {

/// Adds the products of B blocks' four-bit codes with one query's.
template <Simd S, std::size_t B, std::size_t V = B* parts<S>>
TOPICCOMMENT_INLINE void add_lines(const std::uint8_t* const (&rows)[B], const std::int8_t* query,
                                   std::size_t lines, typename S::Ints (&totals)[V]) {
  constexpr std::size_t step = SketchView::line_dimensions;
  for (std::size_t first = 0; first < lines; first += slice_lines) {
    typename S::Products products[V] = {};
    const std::size_t end = std::min(lines, first + slice_lines) * step;
    for (std::size_t d = first * step; d < end; d += step) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < V; ++v) {
        typename S::Words codes;
        S::load(codes, rows[v / parts<S>] + d * (line_bytes / step) + v % parts<S> * sizeof codes);
        S::add_products(products[v], codes & 0x0f0f0f0f, query + d);
        S::add_products(products[v], codes >> 4 & 0x0f0f0f0f, query + d + 4);
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < V; ++v) S::add_widened(totals[v], products[v]);
  }
}

/// A kernel for run_bytes. It leaves `count` survivors, each with its rows' bounds in `values`.
struct Screen {
  const SketchView& sketch;
  std::span<const Block> blocks;  ///< A multiple of `streams`.
  std::span<const CodedQuery> queries;
  bool prescreened;     ///< Whether to start from `count` survivors, or from all pairs.
  Survivor* survivors;  ///< Room for every pair, like the next.
  RowValues* values;
  std::size_t& count;

  struct Stage {
    StageBound CodedQuery::*bound;
    MatrixView<const std::uint8_t> codes;  ///< A block a row,
    std::size_t first_line;                ///< and where the stage starts in it.
    std::size_t query_line;
    std::size_t lines;
  };

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    const Screen copy = *this;  // which no store can be thought to change
    std::size_t found = prescreened ? count : 0;
    std::fill_n(values, found, RowValues{});
    for (std::size_t b = 0; !prescreened && b < blocks.size(); b += streams / parts<S>) {
      for (std::size_t q = 0; q < queries.size(); ++q) found = copy.screen_heads<S>(b, q, found);
    }
    const std::size_t head = sketch.head_lines;
    const std::size_t tail = sketch.lines() - head;
    for (const Stage& stage : {Stage{&CodedQuery::head, sketch.heads, 1, 0, prescreened ? head : 0},
                               Stage{&CodedQuery::coarse, sketch.rests, 0, head, tail},
                               Stage{&CodedQuery::fine, sketch.rests, tail, 0, head + tail}}) {
      if (stage.lines > 0) found = copy.refine<S>(stage, found);
    }
    count = found;
  }

  /// Four vectors of rows from block `first`. Appends at `found`, with no branch, and returns the
  /// new end.
  template <Simd S, std::size_t B = streams / parts<S>>
  TOPICCOMMENT_INLINE std::size_t screen_heads(std::size_t first, std::size_t q,
                                               std::size_t found) const {
    const CodedQuery& query = queries[q];
    const std::uint8_t* codes[B];
    typename S::Ints totals[streams];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < streams; ++i) {
      codes[i % B] = blocks[first + i % B].head + line_bytes;
      S::repeat(totals[i], query.head.start);
    }
    add_lines<S>(codes, query.code, sketch.head_lines, totals);
#pragma GCC unroll 4
    for (std::size_t b = 0; b < B; ++b) {
      typename S::Floats products[parts<S>];
#pragma GCC unroll 4
      for (std::size_t p = 0; p < parts<S>; ++p)
        products[p] = __builtin_convertvector(totals[b * parts<S> + p], typename S::Floats);
      keep<S>(found, products);
      BlockFacts<S> facts;
      facts.load(blocks[first + b]);
      const unsigned alive = facts.bound(products, query.head, query.scale, query.limit);
      survivors[found] = Survivor::of(first + b, q, alive);
      found += alive != 0;
    }
    return found;
  }

  /// Keeps the survivors that outlive another stage. All their codes are asked for first, so that
  /// they come from memory together.
  template <Simd S>
  TOPICCOMMENT_INLINE std::size_t refine(const Stage stage, std::size_t found) const {
    const bool fine = stage.bound == &CodedQuery::fine;
    const auto codes_of = [&](Survivor survivor) {
      return stage.codes.row(blocks[survivor.block()].index) + stage.first_line * line_bytes;
    };
    for (std::size_t i = 0; i < found && stage.bound != &CodedQuery::head; ++i)
      fetch_lines(codes_of(survivors[i]), stage.lines);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < found; ++i) {
      const Survivor survivor = survivors[i];
      const CodedQuery& query = queries[survivor.query()];
      const StageBound& bound = query.*stage.bound;
      typename S::Ints totals[parts<S>];
#pragma GCC unroll 4
      for (auto& total : totals) S::repeat(total, bound.start);
      add_lines<S, 1>({codes_of(survivor)},
                      query.code + stage.query_line * SketchView::line_dimensions, stage.lines,
                      totals);
      typename S::Floats products[parts<S>];
#pragma GCC unroll 4
      for (std::size_t p = 0; p < parts<S>; ++p) {
        S::load(products[p], &values[i].lanes[p * S::lanes]);
        S::multiply_add(products[p], fine ? 1.0F / 16 : 1,
                        __builtin_convertvector(totals[p], typename S::Floats));
      }
      keep<S>(kept, products);
      BlockFacts<S> facts;
      facts.load(blocks[survivor.block()]);
      const unsigned alive = survivor.rows & facts.bound(products, bound, query.scale, query.limit);
      if (fine) keep<S>(kept, products);
      survivors[kept] = {survivor.pair, alive};
      kept += alive != 0;
    }
    return kept;
  }

  template <Simd S>
  TOPICCOMMENT_INLINE void keep(std::size_t place,
                                const typename S::Floats (&kept)[parts<S>]) const {
#pragma GCC unroll 4
    for (std::size_t p = 0; p < parts<S>; ++p)
      S::store(&values[place].lanes[p * S::lanes], kept[p]);
  }
};

}  // namespace topiccomment::detail::cpu
