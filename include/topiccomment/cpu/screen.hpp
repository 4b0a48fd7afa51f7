#pragma once

// The inner loop of search: which rows of one block could still be hits, for each query?

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "topiccomment/core/codes.hpp"
#include "topiccomment/cpu/instruction_set.hpp"

namespace topiccomment::detail::cpu {

/// A batch of finite queries, coded for one pool.
struct CodedQueries {
  CodedQueries(MatrixView<const float> queries, const PoolView& pool)
      : count(queries.rows),
        groups(pool.groups()),
        slices(ceil_div(groups, slice_groups)),
        codes(round_up(count, 4) * groups * group_dimensions),
        lane_starts(slices, 2 * count) {
    std::vector<std::int8_t> code(queries.cols);
    for (std::size_t q = 0; q < count; ++q) {
      const std::span<const float> query = queries.slice(q, 1).elements();
      scales.push_back(code_scale(query, CodeRole::query));
      slacks.push_back(slack(round_to_code(query, scales.back(), code.data()), pool.bounds));
      for (std::size_t i = 0; i < code.size(); ++i) {
        const std::size_t group = i / group_dimensions;
        codes[first_code(q) + group * group_step + i % group_dimensions] = code[i];
        std::uint16_t& start = lane_starts(group / slice_groups, 2 * q + i / 2 % 2);
        start = static_cast<std::uint16_t>(start - code_offset * code[i]);
      }
    }
  }

  /// Four queries' codes are interleaved group by group, so that one pointer walks them all.
  static constexpr std::size_t group_step = 4 * group_dimensions;
  std::size_t first_code(std::size_t q) const {
    return q / 4 * groups * group_step + q % 4 * group_dimensions;
  }

  std::size_t count;
  std::size_t groups;
  std::size_t slices;
  std::vector<std::int8_t> codes;
  /// What each 16-bit lane starts from, to cancel the rows' offset. Sums wrap on the way, but
  /// the last one is in range, and so is right.
  Matrix<std::uint16_t> lane_starts;
  std::vector<float> scales;
  std::vector<std::int32_t> slacks;
};

struct Block {
  const std::uint8_t* codes;
  const float* scales;
  const float* bias;
  const std::uint8_t* ahead;  ///< A later block's codes, to fetch while this one is computed.
};

/// Blocks are screened four at a time, from places far apart: one core draws half as much again
/// from memory over four streams as over one.
inline constexpr std::size_t streams = 4;
using Blocks = std::array<Block, streams>;

struct Survivors {
  std::uint32_t query;
  std::uint16_t stream;
  std::uint16_t rows;  ///< Bit r stands for row r of that stream's block.
};

inline Survivors survivors(std::size_t query, std::size_t stream, std::uint32_t rows) {
  return {static_cast<std::uint32_t>(query), static_cast<std::uint16_t>(stream),
          static_cast<std::uint16_t>(rows)};
}

inline std::uint32_t screen_block(const Block& block, const CodedQueries& queries, std::size_t q,
                                  float threshold) {
  std::array<std::int32_t, group_bytes> sums{};
  for (std::size_t g = 0; g < queries.groups; ++g) {
    // Repeating the query's four bytes gives a flat loop that compilers vectorise.
    std::array<std::int8_t, group_bytes> repeated{};
    for (std::size_t r = 0; r < block_rows; ++r) {
      std::memcpy(&repeated[r * group_dimensions],
                  &queries.codes[queries.first_code(q) + g * CodedQueries::group_step],
                  group_dimensions);
    }
    for (std::size_t i = 0; i < group_bytes; ++i) {
      sums[i] +=
          static_cast<std::int16_t>((block.codes[g * group_bytes + i] - code_offset) * repeated[i]);
    }
  }
  std::uint32_t rows = 0;
  for (std::size_t r = 0; r < block_rows; ++r) {
    const std::int32_t* parts = &sums[r * group_dimensions];
    const std::int32_t sum = std::accumulate(parts, parts + group_dimensions, queries.slacks[q]);
    const float bound =
        static_cast<float>(sum) * (block.scales[r] * queries.scales[q]) + block.bias[r];
    if (!(bound < threshold)) rows |= 1U << r;
  }
  return rows;
}

/// Appends at `out` each query and block that has survivors, and returns the new end.
inline Survivors* screen_portable(const Blocks& blocks, const CodedQueries& queries,
                                  const float* thresholds, Survivors* out) {
  for (std::size_t stream = 0; stream < streams; ++stream) {
    for (std::size_t q = 0; q < queries.count; ++q) {
      const std::uint32_t rows = screen_block(blocks[stream], queries, q, thresholds[q]);
      if (rows != 0) *out++ = survivors(q, stream, rows);
    }
  }
  return out;
}

#ifdef TOPICCOMMENT_AVX2

TOPICCOMMENT_AVX2 inline __m256i broadcast_four_bytes(const void* bytes) {
  std::int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return _mm256_set1_epi32(word);
}

/// Four pairs of a block and a query, in registers: one block with four queries, or four blocks
/// with one. Sums stay in 16 bits for a whole slice, so 32 products cost one multiply and one add.
template <bool ManyQueries, bool OneSlice>
TOPICCOMMENT_AVX2 [[gnu::always_inline]] inline Survivors* screen_four(
    const Blocks& blocks, std::size_t first_stream, const CodedQueries& queries,
    std::size_t first_query, const float* thresholds, Survivors* out) {
  const auto stream_of = [=](std::size_t pair) { return ManyQueries ? first_stream : pair; };
  const auto query_of = [=](std::size_t pair) { return first_query + (ManyQueries ? pair : 0); };
  const std::int8_t* query_codes = &queries.codes[queries.first_code(first_query)];
  __m256i totals[4][2] = {};
  for (std::size_t slice = 0; slice < (OneSlice ? 1 : queries.slices); ++slice) {
    __m256i sums[4][2];
#pragma GCC unroll 4
    for (std::size_t p = 0; p < 4; ++p) {
      sums[p][0] = sums[p][1] = broadcast_four_bytes(&queries.lane_starts(slice, 2 * query_of(p)));
    }
    const std::size_t end = std::min(queries.groups, (slice + 1) * slice_groups);
    for (std::size_t g = slice * slice_groups; g < end; ++g) {
      if (ManyQueries) __builtin_prefetch(blocks[first_stream].ahead + g * group_bytes);
      __m256i rows[2];
#pragma GCC unroll 4
      for (std::size_t p = 0; p < 4; ++p) {
        const auto* line =
            reinterpret_cast<const __m256i*>(blocks[stream_of(p)].codes + g * group_bytes);
        const __m256i query = broadcast_four_bytes(query_codes + g * CodedQueries::group_step +
                                                   (ManyQueries ? p : 0) * group_dimensions);
#pragma GCC unroll 2
        for (std::size_t half = 0; half < 2; ++half) {
          // g++ would repeat a plain load for each query; this one it keeps in a register.
          if (p == 0 || !ManyQueries) rows[half] = _mm256_lddqu_si256(line + half);
          sums[p][half] = _mm256_add_epi16(sums[p][half], _mm256_maddubs_epi16(rows[half], query));
        }
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      __m256i& total = totals[i / 2][i % 2];
      total = _mm256_add_epi32(total, _mm256_madd_epi16(sums[i / 2][i % 2], _mm256_set1_epi16(1)));
    }
  }
#pragma GCC unroll 4
  for (std::size_t p = 0; p < 4; ++p) {
    const Block& block = blocks[stream_of(p)];
    const std::size_t q = query_of(p);
    __m256 alive[2];
#pragma GCC unroll 2
    for (std::size_t half = 0; half < 2; ++half) {
      const __m256i sum = _mm256_add_epi32(totals[p][half], _mm256_set1_epi32(queries.slacks[q]));
      const __m256 scale = _mm256_mul_ps(_mm256_loadu_ps(block.scales + 8 * half),
                                         _mm256_set1_ps(queries.scales[q]));
      const __m256 bound =
          _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum), scale, _mm256_loadu_ps(block.bias + 8 * half));
      alive[half] = _mm256_cmp_ps(bound, _mm256_set1_ps(thresholds[q]), _CMP_NLT_UQ);
    }
    if (_mm256_movemask_ps(_mm256_or_ps(alive[0], alive[1])) == 0) [[likely]]
      continue;
    const int rows = _mm256_movemask_ps(alive[0]) | _mm256_movemask_ps(alive[1]) << 8;
    *out++ = survivors(q, stream_of(p), static_cast<std::uint32_t>(rows));
  }
  return out;
}

template <bool OneSlice>
TOPICCOMMENT_AVX2 Survivors* screen_avx2(const Blocks& blocks, const CodedQueries& queries,
                                         const float* thresholds, Survivors* out) {
  const std::size_t count = queries.count;
  for (std::size_t stream = 0; stream < streams; ++stream) {
    for (std::size_t q = 0; q + 4 <= count; q += 4)
      out = screen_four<true, OneSlice>(blocks, stream, queries, q, thresholds, out);
  }
  for (std::size_t q = count - count % 4; q < count; ++q)
    out = screen_four<false, OneSlice>(blocks, 0, queries, q, thresholds, out);
  return out;
}

#endif

inline auto choose_screen([[maybe_unused]] InstructionSet instructions,
                          [[maybe_unused]] const CodedQueries& queries) {
#ifdef TOPICCOMMENT_AVX2
  if (instructions >= InstructionSet::avx2)
    return queries.slices == 1 ? screen_avx2<true> : screen_avx2<false>;
#endif
  return screen_portable;
}

}  // namespace topiccomment::detail::cpu
