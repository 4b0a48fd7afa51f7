#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "topiccomment/cpu/search/block_facts.hpp"

// The first screen for many queries, where arithmetic costs more than memory. Each block's head is
// unpacked once, with two of its fine bits, so that far fewer rows survive than at four bits.
namespace topiccomment::detail::cpu {

/// A kernel for run_bytes. It leaves `count` survivors.
struct BatchScreen {
  const SketchView& sketch;
  std::span<const Block> blocks;  ///< A multiple of `streams`.
  std::span<const CodedQuery> queries;
  std::uint8_t* unpacked;  ///< Room for `unpacked_bytes`.
  Survivor* survivors;     ///< Room for every pair.
  std::size_t& count;

  static std::size_t unpacked_bytes(const SketchView& sketch) {
    return 2 * sketch.head_lines * streams * line_bytes;
  }

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    // As many sums as the registers hold.
    constexpr std::size_t some_blocks = ceil_div(S::patch_vectors, parts<S>);
    constexpr std::size_t some_queries = 4 * S::patch_vectors / (some_blocks * parts<S>);
    const BatchScreen copy = *this;  // which no store can be thought to change
    std::size_t found = 0;
    for (std::size_t first = 0; first < blocks.size(); first += some_blocks) {
      BlockFacts<S> facts[some_blocks];
      for (std::size_t b = 0; b < some_blocks; ++b) {
        facts[b].load(blocks[first + b]);
        copy.unpack<S>(blocks[first + b], unpacked + b * line_bytes, some_blocks * line_bytes);
      }
      // Asked for all at once, the next blocks' codes would stall the products and not overlap
      // them.
      for (std::size_t q = 0, b = 0; q < queries.size() || b < some_blocks;
           q += some_queries, ++b) {
        if (b < some_blocks) copy.fetch_next(blocks[first + b]);
        if (q < queries.size())
          found = copy.screen_queries<S, some_queries>(facts, first, q, found);
      }
    }
    count = found;
  }

  TOPICCOMMENT_INLINE const std::uint8_t* fine_codes(std::size_t block) const {
    return sketch.rests.row(block) + (sketch.lines() - sketch.head_lines) * line_bytes;
  }

  /// Asks for what `unpack` will read of the block after this one.
  TOPICCOMMENT_INLINE void fetch_next(Block block) const {
    const std::size_t next = std::min(block.index + 1, sketch.heads.rows - 1);
    const std::uint8_t* head = sketch.heads.row(next);
    const std::uint8_t* fine = fine_codes(next);
    __builtin_prefetch(head, 0, 2);
    for (std::size_t at = 0; at < sketch.head_lines * line_bytes; at += line_bytes) {
      __builtin_prefetch(head + line_bytes + at, 0, 2);
      __builtin_prefetch(fine + at, 0, 2);
    }
  }

  /// Writes a line for each four dimensions, `stride` apart.
  template <Simd S>
  TOPICCOMMENT_INLINE void unpack(Block block, std::uint8_t* to, std::size_t stride) const {
    const std::size_t bytes = sketch.head_lines * line_bytes;
    const std::uint8_t* coarse = block.head + line_bytes;
    const std::uint8_t* fine = fine_codes(block.index);
    for (std::size_t at = 0; at < bytes; at += line_bytes, to += 2 * stride) {
#pragma GCC unroll 4
      for (std::size_t byte = 0; byte < line_bytes; byte += 4 * S::lanes) {
        typename S::Words upper, lower;
        S::load(upper, coarse + at + byte);
        S::load(lower, fine + at + byte);
        S::store(to + byte, (upper << 2 & 0x3c3c3c3c) | (lower >> 2 & 0x03030303));
        S::store(to + stride + byte, (upper >> 2 & 0x3c3c3c3c) | (lower >> 6 & 0x03030303));
      }
    }
  }

  /// The unpacked blocks against N queries. A query past the last repeats it.
  template <Simd S, std::size_t N, std::size_t B, std::size_t V = B* parts<S>>
  TOPICCOMMENT_INLINE std::size_t screen_queries(const BlockFacts<S> (&facts)[B],
                                                 std::size_t first_block, std::size_t first_query,
                                                 std::size_t found) const {
    const CodedQuery* some[N];
#pragma GCC unroll 4
    for (std::size_t q = 0; q < N; ++q)
      some[q] = &queries[std::min(first_query + q, queries.size() - 1)];

    const std::size_t size = sketch.head_lines * SketchView::line_dimensions;
    typename S::Ints totals[N * V];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < N * V; ++i) S::repeat(totals[i], some[i / V]->batch.start);
    // The first slice stands apart, so that the usual case keeps no totals beside its sums.
    add_slice<S>(some, 0, std::min(size, slice_dimensions), totals);
    for (std::size_t first = slice_dimensions; first < size; first += slice_dimensions)
      add_slice<S>(some, first, std::min(size, first + slice_dimensions), totals);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < N * B; ++i) {
      const CodedQuery& query = *some[i / B];
      typename S::Floats values[parts<S>];
#pragma GCC unroll 4
      for (std::size_t p = 0; p < parts<S>; ++p)
        values[p] = __builtin_convertvector(totals[i * parts<S> + p], typename S::Floats);
      const unsigned alive =
          facts[i % B].template bound<false>(values, query.batch, query.batch_scale, query.limit);
      if (alive != 0 && first_query + i / B < queries.size()) [[unlikely]]
        survivors[found++] = Survivor::of(first_block + i % B, first_query + i / B, alive);
    }
    return found;
  }

  /// Dimensions `first` to `end`: one multiply and one add for each vector of products.
  template <Simd S, std::size_t N, std::size_t Sums, std::size_t V = Sums / N>
  TOPICCOMMENT_INLINE void add_slice(const CodedQuery* const (&some)[N], std::size_t first,
                                     std::size_t end, typename S::Ints (&totals)[Sums]) const {
    typename S::Products products[Sums];
    const std::int8_t* codes[N];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Sums; ++i) {
      codes[i / V] = some[i / V]->code;
      S::start_products(products[i], some[i / V]->offsets[first / (slice_dimensions)]);
    }
    const std::uint8_t* rows = unpacked + first * V * S::lanes;
    std::size_t d = first;
    do {
      typename S::Words bytes[V];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < V; ++v, rows += sizeof bytes[0]) S::load(bytes[v], rows);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Sums; ++i)
        S::add_products(products[i], bytes[i % V], codes[i / V] + d);
    } while ((d += 4) < end);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Sums; ++i) S::add_widened(totals[i], products[i]);
  }
};

}  // namespace topiccomment::detail::cpu
