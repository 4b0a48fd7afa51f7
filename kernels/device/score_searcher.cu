// The host's side of search by the score: what stays on the card, parts of the pool, and plans.

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "../score_search.cuh"
#include "pages.cuh"
#include "segment_copy.cuh"

namespace topiccomment {
namespace detail::cuda {
namespace {

/// A plan takes about 20 KB for each segment, and 4 bytes for each thread. The batch does not
/// shrink as segments grow in number, since that would add launches.
constexpr std::size_t most_planned_queries = 128;

/// A QueryPlan's arrays, on the host.
class HostPlan {
 public:
  HostPlan(const ScoredRows& segment, const Query& query, ScoreRung rung)
      : matched_(segment.match(query)) {
    if (rung == ScoreRung::scan) return;
    bounds_.emplace(segment.screens, matched_, matched_.terms());
    fine_ = {segment.screens.fine, matched_.dense(), bounds_->ceiling};
  }

  /// `dense` and `bias` are on the device already.
  QueryPlan pack(Packer& packer, const float* dense, const float* bias) const {
    QueryPlan plan{};
    plan.query = matched_.view();
    plan.query.table = packer.add(plan.query.table);
    plan.query.dense = matched_.dense().empty() ? nullptr : dense;
    plan.query.bias = bias;
    plan.query.source_scores = packer.add(matched_.source_scores()).data;
    plan.has_terms = !matched_.terms().empty();
    if (!bounds_) return plan;
    const auto& [postings, bitmaps, ceiling, coarse] = *bounds_;
    plan.lists = packer.add(postings.lists);
    plan.posting_start = postings.start;
    plan.posting_unit = postings.unit;
    plan.quads = packer.add(bitmaps.quads);
    plan.bitmap_unit = bitmaps.unit;
    plan.dense_ceiling = ceiling;
    const auto pack_codes = [&](const CodeBound& codes) {
      return CodePlan{packer.add(codes.quads), codes.unit, codes.error_unit, codes.base};
    };
    plan.coarse = pack_codes(coarse);
    plan.fine = pack_codes(fine_);
    return plan;
  }

 private:
  MatchedQuery matched_;
  std::optional<QueryBounds> bounds_;
  CodeBound fine_;
};

/// Neighbouring segments that are on the card together, and are searched by the same launches.
class ScorePart {
 public:
  /// With `keep`, the copies that it has to make stay with their segments and masks.
  ScorePart(Context& context, std::span<const MaskedRows> segments, ScoreRung rung, bool keep)
      : context_(context), segments_(segments), rung_(rung) {
    const auto on_card = [&]<SegmentOrMask Host>(const Host& host) {
      copies_.push_back(host.device_copy ? host.device_copy
                                         : std::make_shared<CopyOf<Host>>(context, host));
      if (keep) host.device_copy = copies_.back();
      return &static_cast<const CopyOf<Host>*>(copies_.back().get())->arrays;
    };
    std::size_t slices = 0;
    for (const MaskedRows& part : segments) {
      const SegmentArrays* arrays = arrays_.emplace_back(on_card(*part.segment));
      views_.push_back({arrays->rows, arrays->screens, part.mask ? *on_card(*part.mask) : nullptr,
                        static_cast<std::uint32_t>(rows_), static_cast<std::uint32_t>(slices)});
      sizes_.push_back(part.segment->size());
      rows_ += sizes_.back();
      slices += ceil_div(sizes_.back(), slice_rows);
    }
  }

  std::size_t rows() const { return rows_; }

  /// Merges its hits, numbered from `first_row`, with those of the parts before it.
  void search(std::span<const Query> queries, std::size_t k, std::size_t first_row,
              std::span<std::vector<Hit>> results) const {
    const SliceWalk walk(sizes_);
    for (std::size_t first = 0; first < queries.size(); first += most_planned_queries) {
      const std::size_t count = std::min(most_planned_queries, queries.size() - first);
      ScorePass pass = send_plans(queries.subspan(first, count));
      HitPages pages(context_, std::vector<QueryState>(count),
                     [&](const Selection& selection, Start start) {
                       pass.selection = selection;
                       search_by_score(context_.stream(), pass, walk, rung_, start);
                     });
      pages.append(std::min(k, rows_), first_row, results.subspan(first, count));
    }
    if (first_row == 0) return;
    for (std::vector<Hit>& hits : results) keep_best(hits, k);
  }

 private:
  /// Matches each query with each segment, and sends all that the kernels need in one copy.
  ScorePass send_plans(std::span<const Query> queries) const {
    const std::size_t segments = segments_.size();
    std::vector<std::optional<HostPlan>> made(queries.size() * segments);
    context_.threads.for_tiles(made.size(), 1, [&](Tile tile) {
      const DenormalGuard exact(Denormals::keep);
      made[tile.index].emplace(*segments_[tile.index % segments].segment,
                               queries[tile.index / segments], rung_);
    });
    const auto pack_all = [&](Packer& packer) {
      std::vector<QueryPlan> plans;
      for (const Query& query : queries) {
        const float* dense = packer.add(query.dense).data;
        for (const SegmentArrays* arrays : arrays_) {
          const float* bias = query.bias.empty() ? nullptr : arrays->biases.at(query.bias).data;
          plans.push_back(made[plans.size()]->pack(packer, dense, bias));
        }
      }
      return ScorePass{packer.add(views_), {packer.add(plans).data, queries.size(), segments}, {}};
    };
    Packer measure;
    pack_all(measure);
    std::vector<std::byte> parcel(measure.bytes());
    std::byte* block = context_.search.plans.reserve(context_.memory(), parcel.size());
    Packer packer(block, [&](std::size_t offset, std::span<const std::byte> bytes) {
      std::memcpy(&parcel[offset], bytes.data(), bytes.size());
    });
    const ScorePass pass = pack_all(packer);
    context_.upload(block, parcel);
    return pass;
  }

  Context& context_;
  std::span<const MaskedRows> segments_;
  ScoreRung rung_;
  std::vector<DeviceCopy> copies_;
  std::vector<const SegmentArrays*> arrays_;
  std::vector<SegmentView> views_;
  std::vector<std::size_t> sizes_;
  std::size_t rows_ = 0;
};

HitLists search_in_parts(Context& context, const ScoreSearch& search) {
  const CudaTuning& tuning = context.tuning;
  const Footprint pool(search.segments);
  const bool keep =
      pool.missing == 0 || (pool.all <= tuning.max_pool_bytes && pool.missing <= bytes_to_keep());
  const std::size_t bytes =
      keep ? pool.missing : std::min(bytes_for_a_part(), tuning.max_pool_bytes);

  HitLists results(search.queries.size());
  std::size_t first_row = 0;
  const auto search_part = [&](std::span<const MaskedRows> segments, ScoreRung rung) {
    const ScorePart part(context, segments, rung, keep);
    part.search(search.queries, search.k, first_row, results);
    first_row += part.rows();
  };
  for (std::span<const MaskedRows> left = search.segments; !left.empty();) {
    const std::size_t count = segments_within(bytes, left);
    if (count > 0) {
      search_part(left.first(count), tuning.score);
      left = left.subspan(count);
      continue;
    }
    for (std::size_t row = 0; row < left.front().segment->size();) {
      const MaskedRows some = cut_rows(bytes, left.front(), row);
      search_part({&some, 1}, ScoreRung::scan);
      row += some.segment->size();
    }
    left = left.subspan(1);
  }
  return results;
}

}  // namespace
}  // namespace detail::cuda

detail::HitLists Cuda::search_by_score(const detail::ScoreSearch& search) const {
  const auto turn = context_->take_turn();
  const detail::DenormalGuard exact(detail::Denormals::keep);
  return detail::cuda::search_in_parts(*context_, search);
}

}  // namespace topiccomment
