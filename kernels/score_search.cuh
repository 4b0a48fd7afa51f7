#pragma once

// Exact top-k by the score of core/score/, as a ladder of three rungs. All end in `exact_key`, so
// all give the CPU's bits; the higher rungs only reach it for fewer rows.
//
// Every segment is cut into slices, which are numbered on through the segments. A block looks up
// which segment its slice lies in, so one launch serves them all.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "search_rounds.cuh"
#include "topiccomment/core/score/bounds.hpp"
#include "topiccomment/cuda/tuning.hpp"

namespace topiccomment::detail::cuda {

/// A million rows are 489 slices, so even one query gives every multiprocessor a few blocks.
inline constexpr unsigned slice_rows = 2048;
inline constexpr unsigned rows_a_thread = strip_rows / group_rows;
inline constexpr unsigned slice_threads = slice_rows / rows_a_thread;
static_assert(posting_tile_rows % slice_rows == 0 && slice_rows % strip_rows == 0);

struct SegmentView {
  RowsView rows;
  ScreensView screens;
  const std::uint64_t* mask;  ///< A RowMask's words, or null.
  std::uint32_t first_row;
  std::uint32_t first_slice;

  __device__ bool allows(std::uint32_t row) const {
    return row < rows.size() && (mask == nullptr || (mask[row / 64] >> row % 64 & 1) != 0);
  }
};

struct CodePlan {
  Column<CodeQuad> quads;
  float unit;
  float error_unit;
  float base;
};

/// One query for one segment: what `exact_score` reads, then the three bounds of
/// core/score/bounds.hpp, which the first rung does without.
struct QueryPlan {
  QueryView query;
  bool has_terms;  ///< Whether the segment holds any of the query's.

  Column<ListFactor> lists;
  std::uint32_t posting_start;
  float posting_unit;
  Column<BitmapQuad> quads;
  float bitmap_unit;
  float dense_ceiling;
  CodePlan coarse;
  CodePlan fine;
};

/// One batch of queries against at most `most_pass_rows` rows, all in device memory.
struct ScorePass {
  Column<SegmentView> segments;
  MatrixView<const QueryPlan> plans;  ///< queries x segments
  Selection selection;
};

/// A block's work: one slice for one query.
struct Slice {
  const SegmentView& segment;
  const QueryPlan& plan;
  std::uint32_t begin;  ///< Its first row, within the segment.
  float threshold;

  /// `bound` is on the row's own score. Written so that a NaN passes.
  __device__ bool may_hit(std::uint32_t row, float bound) const {
    return !(with_source(segment.rows, plan.query, row, bound) < threshold);
  }
};

/// The first index in [begin, end) that is not `before`, by bisection.
template <std::predicate<std::uint32_t> Before>
__device__ std::uint32_t first_not(std::uint32_t begin, std::uint32_t end, const Before& before) {
  while (begin < end) {
    const std::uint32_t middle = begin + (end - begin) / 2;
    if (before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

__device__ inline Slice find_slice(const ScorePass& pass, std::size_t number, unsigned query) {
  const auto has_begun = [&](std::uint32_t s) { return pass.segments[s].first_slice <= number; };
  const std::uint32_t s =
      first_not(1, static_cast<std::uint32_t>(pass.segments.rows), has_begun) - 1;
  return {pass.segments[s], pass.plans(query, s),
          static_cast<std::uint32_t>(number - pass.segments[s].first_slice) * slice_rows,
          pass.selection.states[query].screen.threshold};
}

/// A row's key, or 0 if it is no match. Its vector is left unread if even `dense_bound`, the most
/// that the vector could add, would not make it a hit.
__device__ inline Key exact_key(const Slice& slice, std::uint32_t row, float dense_bound) {
  const RowsView& rows = slice.segment.rows;
  const QueryView& query = slice.plan.query;
  const std::uint64_t terms = slice.plan.has_terms ? term_sum(rows, query, row) : 0;
  if (!slice.may_hit(row, sparse_score(query, row, terms) + dense_bound)) return 0;
  const float score = exact_score(rows, query, row, terms);
  return score > no_match ? make_key(score, slice.segment.first_row + row) : 0;
}

/// Rung 1: one thread for each row and query, through the forward index. It reads every term and
/// vector for every query, and neighbouring threads read a row apart. It also serves every search's
/// first round, where there is no threshold yet to screen by.
template <std::same_as<ScorePass> Pass>
__global__ void __launch_bounds__(slice_threads) score_scan_kernel(Pass pass, Round round) {
  constexpr float no_bound = -no_match;
  const Slice slice = find_slice(pass, round.tile(thread_in_grid() / slice_rows), blockIdx.y);
  const auto row = static_cast<std::uint32_t>(slice.begin + thread_in_grid() % slice_rows);
  if (slice.segment.allows(row)) pass.selection.offer(blockIdx.y, exact_key(slice, row, no_bound));
}

/// The rows of a slice that passed a screen. They are few and scattered, so going on with each on
/// the spot would stall a warp for one lane; gathered here, they go on one a thread.
struct Shortlist {
  unsigned count;
  std::uint16_t places[slice_rows];

  __device__ void add(unsigned place) {
    places[atomicAdd(&count, 1U)] = static_cast<std::uint16_t>(place);
  }
};

/// A row's place is its number within the slice.
struct SliceSpace {
  union {  // the sums are spent before the first key is made
    unsigned posting_sums[slice_rows];
    Key keys[slice_rows];
  };
  unsigned key_count;
  float bounds[slice_rows];  ///< By place: of the sparse part, and after the codes of the dense.
  Shortlist by_terms;
  Shortlist by_codes;
};

/// A thread a list. A query has many lists and each has few postings in a slice, so the time goes
/// on finding them, and this way all are sought at once. The sums are integers, so the order of the
/// atomics does not matter.
__device__ inline void sum_postings(const Slice& slice, SliceSpace& space) {
  const ScreensView& screens = slice.segment.screens;
  const std::uint32_t* postings = screens.postings.data;
  for (std::size_t i = threadIdx.x; i < slice.plan.lists.rows; i += slice_threads) {
    const ListFactor list = slice.plan.lists[i];
    const PostingRange near =
        list.list < screens.tile_starts.rows
            ? screens.postings_in(list.list, slice.begin / posting_tile_rows)
            : PostingRange{screens.list_starts[list.list], screens.list_starts[list.list + 1]};
    const auto first_from = [&](std::uint32_t row) {
      return first_not(near.begin, near.end,
                       [&](std::uint32_t p) { return postings[p] >> 8 < row; });
    };
    const std::uint32_t end = first_from(slice.begin + slice_rows);
    for (std::uint32_t p = first_from(slice.begin); p < end; ++p)
      atomicAdd(&space.posting_sums[(postings[p] >> 8) % slice_rows], list.times(postings[p]));
  }
}

/// The bitmap sums of `row`, which lies in a strip's first group, and of the same row of each other
/// group. One byte of a bitmap holds just those rows, and a warp's bytes share a cache line.
__device__ inline void sum_bitmaps(const Slice& slice, std::uint32_t row,
                                   unsigned (&sums)[rows_a_thread]) {
  const MatrixView<const std::uint32_t> bitmaps = slice.segment.screens.bitmaps;
  const std::size_t byte = 4 * bitmap_word(row) + bitmap_bit(row) / 8;
  for (std::size_t q = 0; q < slice.plan.quads.rows; ++q) {
    const BitmapQuad& quad = slice.plan.quads[q];  // one address for the whole warp: a broadcast
    unsigned bytes = 0;
#pragma unroll
    for (unsigned i = 0; i < 4; ++i)
      bytes |= unsigned{reinterpret_cast<const std::uint8_t*>(bitmaps.data + quad.starts[i])[byte]}
               << 8 * i;
#pragma unroll
    for (unsigned g = 0; g < rows_a_thread; ++g) {
      // A dot product with (1, 2, 4, 8) joins the row's bit from each byte into an index.
      sums[g] += quad.sums[__dp4a(static_cast<int>(bytes >> g & 0x01010101), 0x08040201, 0)];
    }
  }
}

/// A thread for eight rows: shortlists those that the dense ceiling could lift to the threshold.
__device__ inline void screen_by_terms(const Slice& slice, SliceSpace& space) {
  const QueryPlan& plan = slice.plan;
  const auto first =
      static_cast<unsigned>(threadIdx.x / group_rows * strip_rows + threadIdx.x % group_rows);
  if (slice.begin + first >= slice.segment.rows.size()) return;
  unsigned bitmap_sums[rows_a_thread] = {};
  sum_bitmaps(slice, slice.begin + first, bitmap_sums);
#pragma unroll
  for (unsigned g = 0; g < rows_a_thread; ++g) {
    const auto place = static_cast<unsigned>(first + g * group_rows);
    const std::uint32_t row = slice.begin + place;
    const unsigned posting_sum = space.posting_sums[place];
    const bool may_match = plan.query.dense != nullptr || posting_sum + bitmap_sums[g] != 0;
    if (!may_match || !slice.segment.allows(row)) continue;
    const unsigned scaled_sum = bitmap_sums[g] * slice.segment.screens.bitmap_scales[row];
    float sparse = plan.posting_unit * static_cast<float>(posting_sum) +
                   plan.bitmap_unit * static_cast<float>(scaled_sum);
    if (plan.query.bias != nullptr) sparse += plan.query.bias[row];
    if (!slice.may_hit(row, sparse + plan.dense_ceiling)) continue;
    space.bounds[place] = sparse;
    space.by_terms.add(place);
  }
}

/// Adds one stage of a row's codes to `estimate`, and returns that with the error that they leave.
/// Threads with rows of one group read the same lines.
__device__ inline float add_codes(const CodePlan& plan, const CodesView& view, std::uint32_t row,
                                  float& estimate) {
  const std::uint8_t* codes = view.codes.row(row / group_rows) + code_byte(row);
  unsigned sum = 0;
  for (std::size_t q = 0; q < plan.quads.rows; ++q, codes += 2 * group_rows) {
    const CodeQuad& quad = plan.quads[q];
    const unsigned first = codes[0];
    const unsigned second = codes[group_rows];
    const int products = quad.products[0][first & 15] + quad.products[1][first >> 4] +
                         quad.products[2][second & 15] + quad.products[3][second >> 4];
    sum += static_cast<unsigned>(products * quad.factor);
  }
  estimate += plan.base + plan.unit * static_cast<float>(sum);
  return estimate + plan.error_unit * static_cast<float>(view.errors[row]);
}

/// A thread for each row that its terms left in: bounds its dense part by its product codes.
__device__ inline void screen_by_codes(const Slice& slice, SliceSpace& space) {
  const ScreensView& screens = slice.segment.screens;
  for (unsigned i = threadIdx.x; i < space.by_terms.count; i += slice_threads) {
    const unsigned place = space.by_terms.places[i];
    const std::uint32_t row = slice.begin + place;
    float estimate = 0;
    float dense = add_codes(slice.plan.coarse, screens.coarse, row, estimate);
    if (!slice.may_hit(row, space.bounds[place] + dense)) continue;
    dense = add_codes(slice.plan.fine, screens.fine, row, estimate);
    if (!slice.may_hit(row, space.bounds[place] + dense)) continue;
    space.bounds[place] = dense;
    space.by_codes.add(place);
  }
}

/// Offers the best k of the block's keys. Good rows come in runs, as the comments on one article
/// and floods of copies do, and two slices of them would fill the query's list.
__device__ inline void offer_best(const Selection& selection, SliceSpace& space) {
  const unsigned count = space.key_count;
  if (count > selection.k()) sort_keys(space.keys, count);
  for (unsigned i = threadIdx.x; i < smaller(count, selection.k()); i += slice_threads)
    selection.offer(blockIdx.y, space.keys[i]);
}

/// Rung 2: a block for each slice and query. It reads only the postings and bitmaps of the query's
/// own terms, and takes every vector to add the most that any could.
///
/// Rung 3, `Coded`: where the dense part weighs much, that ceiling rules out few rows. Their
/// product codes, each stage a tenth of the vectors' bytes, then rule out more before any is
/// scored.
///
/// The exact score keeps 16 sums in double, whose registers allow three blocks a multiprocessor.
template <bool Coded>
__global__ void __launch_bounds__(slice_threads, 3)
    score_screen_kernel(ScorePass pass, Round round) {
  auto& space = shared<SliceSpace>();
  const Slice slice = find_slice(pass, round.tile(blockIdx.x), blockIdx.y);
  for (unsigned place = threadIdx.x; place < slice_rows; place += slice_threads)
    space.posting_sums[place] = slice.plan.posting_start;
  if (threadIdx.x == 0) space.key_count = space.by_terms.count = space.by_codes.count = 0;
  __syncthreads();
  sum_postings(slice, space);
  __syncthreads();
  screen_by_terms(slice, space);
  __syncthreads();
  const bool coded = Coded && slice.plan.query.dense != nullptr;
  if (coded) {
    screen_by_codes(slice, space);
    __syncthreads();
  }
  const Shortlist& left = coded ? space.by_codes : space.by_terms;
  for (unsigned i = threadIdx.x; i < left.count; i += slice_threads) {
    const unsigned place = left.places[i];
    const Key key = exact_key(slice, slice.begin + place,
                              coded ? space.bounds[place] : slice.plan.dense_ceiling);
    if (pass.selection.wants(blockIdx.y, key)) space.keys[atomicAdd(&space.key_count, 1U)] = key;
  }
  __syncthreads();
  offer_best(pass.selection, space);
}

inline void score(cudaStream_t stream, const ScorePass& pass, const Round& round, ScoreRung rung) {
  const std::size_t queries = pass.plans.rows;
  if (rung == ScoreRung::scan) {
    launch(score_scan_kernel<ScorePass>, {round.count * rows_a_thread, queries, slice_threads},
           stream, pass, round);
  } else {
    launch(rung == ScoreRung::terms ? score_screen_kernel<false> : score_screen_kernel<true>,
           {round.count, queries, slice_threads, sizeof(SliceSpace)}, stream, pass, round);
  }
}

/// The walk over the slices, measured in steps of `slice_rows` rows. A segment's last slice may be
/// short, so counting slices would make the rounds depend on the number of segments.
class SliceWalk {
 public:
  /// Takes each segment's rows: at least one in all.
  explicit SliceWalk(std::span<const std::size_t> segments) {
    std::vector<std::size_t> sizes;
    for (const std::size_t rows : segments) {
      for (std::size_t row = 0; row < rows; row += slice_rows)
        sizes.push_back(std::min<std::size_t>(slice_rows, rows - row));
    }
    const Round all(0, sizes.size(), sizes.size());
    for (std::size_t i = 0, rows = 0; i < all.count; ++i) {
      rows += sizes[all.tile(i)];
      if (rows >= starts_.size() * slice_rows) starts_.push_back(i + 1);
    }
    if (starts_.size() > 1) starts_.pop_back();  // the last step takes what is left over
    starts_.push_back(all.count);
  }

  std::size_t steps() const { return starts_.size() - 1; }
  Round round(std::size_t begin, std::size_t end) const {
    return {starts_[begin], starts_[end], starts_.back()};
  }

 private:
  std::vector<std::size_t> starts_{0};  ///< How many slices come before each step, then all.
};

inline void search_by_score(cudaStream_t stream, const ScorePass& pass, const SliceWalk& walk,
                            ScoreRung rung, Start start) {
  // The first round is one step. It has rows enough for any k, and too few to overflow a list.
  static_assert(2 * most_hits <= slice_rows && 2 * slice_rows <= most_candidates);
  search_in_rounds(stream, pass.selection, start, walk.steps(), 1,
                   [&](std::size_t begin, std::size_t end, bool has_thresholds) {
                     score(stream, pass, walk.round(begin, end),
                           has_thresholds ? rung : ScoreRung::scan);
                   });
}

}  // namespace topiccomment::detail::cuda
