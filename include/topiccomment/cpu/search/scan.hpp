#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "topiccomment/core/denormal_guard.hpp"
#include "topiccomment/cpu/search/read_ahead.hpp"
#include "topiccomment/cpu/search/screen.hpp"
#include "topiccomment/cpu/search/survivors.hpp"

namespace topiccomment::detail::cpu {

/// One thread's share of a pass: it screens groups of rows, and rescores the survivors in float.
///
/// The further a group lies below a query's threshold, the fewer terms can rule its rows out. The
/// residual may take up that gap, but for a *spare* share, which is left for the products of the
/// terms read. Too little of it gives false alarms, and too much reads terms in vain. So it rises
/// with each false alarm and falls with each block, until about one block in twelve has one,
/// or one in six for a few queries.
class Scan {
 public:
  explicit Scan(Pass& pass)
      : pass_(pass),
        sketch_(pass.pool.sketch),
        survivors_(pass),
        // Where the terms read could change the hits, they may not depend on a thread's past.
        adapts_(pass.allowance == Allowance::worst_case),
        spares_(pass.queries.rows, (adapts_ ? 4 : 3) / std::sqrt(pass.queries.cols)) {}

  /// Groups `first` to `end`, for some of the pass's queries.
  void visit(std::size_t first, std::size_t end, std::span<const std::uint32_t> queries) {
    const DenormalGuard exact(Denormals::keep);  // so that tiny scores rank as on a GPU
    asking_.clear();
    for (const std::uint32_t q : queries)
      asking_.push_back({q, &pass_.coded[q], 1 / pass_.coded[q].step});
    run_floats(pass_.instructions, Kernel{*this, first, end});
  }

 private:
  static constexpr std::size_t block_rows = SketchView::block_rows;
  static constexpr double spare_rise = 0.004;
  static constexpr double spare_fall = 0.001;  ///< As a share of itself.

  /// How a query screens the present group.
  struct Asking {
    std::uint32_t number;
    const CodedQuery* coded;
    double inverse_step;
    double centre_score = 0;  ///< Rounded up.
    double limit = 0;         ///< What a bound must reach, in the query's steps.
    std::size_t terms = 0;    ///< How many of them are read at first.
    QueryBound bound{};       ///< After those.
  };

  struct Kernel {
    Scan& scan;
    std::size_t first, end;

    template <Simd S>
    TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
      const std::span<const std::size_t> first_blocks = scan.sketch_.first_blocks;
      const bool few = scan.asking_.size() < 8;
      for (std::size_t group = first; group < end; ++group) {
        scan.plan(group);
        for (std::size_t block = first_blocks[group]; block < first_blocks[group + 1]; ++block) {
          if (few && (block == first_blocks[first] || block % scan.sketch_.panel_blocks() == 0)) {
            for (const Asking& query : scan.asking_)
              read_panel(scan.sketch_, block, first_blocks[end],
                         std::span(query.coded->terms).first(query.terms));
          }
          few ? scan.screen<S, true>(block) : scan.screen<S, false>(block);
          if (scan.survivors_.are_many() || block + 1 == first_blocks[end]) {
            scan.survivors_.rescore();
            for (Asking& query : scan.asking_) scan.update_limit(query);
          }
        }
      }
    }
  };

  void update_limit(Asking& query) const {
    query.limit = (pass_.best[query.number].limit() - query.centre_score) * query.inverse_step;
  }

  /// Scores the group's centre, and chooses how many terms each query reads.
  TOPICCOMMENT_INLINE void plan(std::size_t group) {
    const std::size_t size = sketch_.dimensions();
    const std::size_t first = sketch_.first_blocks[group];
    const auto blocks = static_cast<double>(sketch_.first_blocks[group + 1] - first);
    double radius = 0;
    for (std::size_t block = first; block < sketch_.first_blocks[group + 1]; ++block)
      radius += sketch_.scales[block].radius / blocks * sketch_.scales[block].step;
    const float* centre = sketch_.centres.row(group);
    const double rounding = 0x1p-23 * static_cast<double>(size + 16) * length_of({centre, size});
    for (Asking& query : asking_) {
      const CodedQuery& coded = *query.coded;
      const float* elements = pass_.queries.row(query.number);
      const float product =
          sum_columns(OneLane{}, size, [=](std::size_t d) { return elements[d] * centre[d]; });
      query.centre_score = std::isfinite(product) ? product + rounding * coded.length +
                                                        std::numeric_limits<float>::min()
                                                  : HUGE_VAL;
      update_limit(query);
      double& spare = spares_[query.number];
      const double gap = query.limit * coded.step - last_bias_;
      query.terms = coded.terms_for(gap / (radius * coded.length) - spare);
      query.bound = coded.bounds[query.terms];
      if (adapts_) spare = std::min(spare, 1.0) * std::max(0.0, 1 - spare_fall * blocks);
    }
  }

  /// A few queries have only their own dimensions in the cache, and many have them all.
  template <Simd S, bool Few>
  TOPICCOMMENT_INLINE void screen(std::size_t block) {
    const std::uint8_t* codes = codes_of(block);
    const double step = sketch_.scales[block].step;
    const double inverse_step = 1 / step;
    const double radius = sketch_.scales[block].radius;
    const double bias = last_bias_ = greatest_bias(block);
    BatchPrefetch ahead(sketch_, block, asking_.size());
    for (const Asking& query : asking_) {
      if constexpr (!Few) ahead.next_part();
      const double least = (query.limit - bias * query.inverse_step) * inverse_step;
      double slack = query.bound.slack(radius);
      std::int16_t floor = floor_of(least - slack);
      BlockTotals<S> totals;
      totals.sum(codes, *query.coded, 0, query.terms);
      if (!totals.any_above(floor)) [[likely]]
        continue;

      if (const std::size_t all = query.coded->terms.size(); query.terms < all) {
        if constexpr (!Few) {  // the other dimensions are in the cache, and the floats are not
          BlockTotals<S> rest;
          rest.sum(codes, *query.coded, query.terms, all);
          totals.add(rest);
          slack = query.coded->bounds[all].slack(radius);
          floor = floor_of(least - slack);
        }
        // A few queries fetch each term from memory, so a false alarm is worth fewer terms.
        if (adapts_ && (Few || !totals.any_above(floor)))
          spares_[query.number] += Few ? spare_rise / 2 : spare_rise;
      }
      totals.for_each_above(floor, [&](std::size_t row, int total) {
        survivors_.add(block * block_rows + row, query.number,
                       query.centre_score + (total + slack) * step * query.coded->step);
      });
    }
  }

  /// A whole number below `least`, as far as 16 bits allow. A NaN rules nothing out.
  static std::int16_t floor_of(double least) {
    return static_cast<std::int16_t>(std::min(std::max(-32'768.0, least - 2), 32'767.0));
  }

  /// Inlined, its sums would be taken apart and made again for each term.
  [[gnu::noinline]] const std::uint8_t* codes_of(std::size_t block) const {
    return sketch_.codes + sketch_.offset(block);
  }

  float greatest_bias(std::size_t block) const {
    const std::span<const float> bias = pass_.options.bias;
    if (bias.empty()) return 0;
    std::array<float, block_rows> gathered;
    for (std::size_t i = 0; i < block_rows; ++i)
      gathered[i] = bias[std::min(sketch_.row_at(block * block_rows + i), bias.size() - 1)];
    return largest(OneLane{}, gathered.data(), block_rows);
  }

  Pass& pass_;
  const SketchView& sketch_;
  Survivors survivors_;
  bool adapts_;
  std::vector<double> spares_;  ///< For each query of the pass.
  double last_bias_ = 0;        ///< The last block's greatest: a guess at the next group's.
  std::vector<Asking> asking_;
};

}  // namespace topiccomment::detail::cpu
