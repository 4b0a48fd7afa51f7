#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "topiccomment/cpu/search/coded_queries.hpp"
#include "topiccomment/cpu/search/sketch_view.hpp"
#include "topiccomment/cpu/simd.hpp"

// What both screens know of a block of rows, and the bound that they test.
namespace topiccomment::detail::cpu {

struct Block {
  std::size_t index;
  const std::uint8_t* head;
  const float* bias;  ///< One for each of its 16 rows.
};

/// Blocks are taken so many at a time, best from places far apart: one core draws more from memory
/// over four streams than over one.
inline constexpr std::size_t streams = 4;

/// A block and a query that have not been ruled out.
struct Survivor {
  std::uint32_t pair;  ///< The block's place among those screened, above 16 bits of the query's.
  std::uint32_t rows;  ///< Bit r stands for row r.

  static Survivor of(std::size_t block, std::size_t query, unsigned rows) {
    return {static_cast<std::uint32_t>((block << 16) + query), rows};
  }
  std::size_t block() const { return pair >> 16; }
  std::size_t query() const { return pair & 0xffff; }
};

/// One value for each row of a block.
struct alignas(line_bytes) RowValues {
  std::array<float, block_rows> lanes;
};

/// How many vectors hold one line of a block.
template <Simd S>
inline constexpr std::size_t parts = block_rows / S::lanes;

template <Simd S>
class BlockFacts {
 public:
  using Floats = typename S::Floats;

  TOPICCOMMENT_INLINE void load(Block block) {
#pragma GCC unroll 4
    for (std::size_t p = 0; p < parts<S>; ++p) {
      typename S::Ints facts;
      S::load(facts, block.head + p * sizeof facts);
      scale_[p] = reinterpret_cast<Floats>(facts & ~0xffff);
      error_[p] = __builtin_convertvector(facts & 0xff, Floats);
      tail_[p] = __builtin_convertvector(facts >> 8 & 0xff, Floats);
      S::load(bias_[p], block.bias + p * S::lanes);
    }
  }

  /// Turns the rows' coded products, in units of `query_scale`, into the most that each can score
  /// above the centre. Returns a bit for each row that reaches `limit`.
  template <bool WithError = true>
  TOPICCOMMENT_INLINE unsigned bound(Floats (&values)[parts<S>], const StageBound& stage,
                                     float query_scale, float limit) const {
    unsigned alive = 0;
#pragma GCC unroll 4
    for (std::size_t p = 0; p < parts<S>; ++p) {
      if constexpr (WithError) S::multiply_add(values[p], stage.error_weight, error_[p]);
      S::multiply_add(values[p], stage.tail_weight, tail_[p]);
      Floats unit;
      S::multiply(unit, query_scale, scale_[p]);
      values[p] = values[p] * unit + bias_[p];
      alive |= S::reaching(values[p], limit) << p * S::lanes;
    }
    return alive;
  }

 private:
  Floats scale_[parts<S>], error_[parts<S>], tail_[parts<S>], bias_[parts<S>];
};

TOPICCOMMENT_INLINE void fetch_lines(const std::uint8_t* first, std::size_t lines) {
  for (std::size_t line = 0; line < lines; ++line) __builtin_prefetch(first + line * line_bytes);
}

}  // namespace topiccomment::detail::cpu
