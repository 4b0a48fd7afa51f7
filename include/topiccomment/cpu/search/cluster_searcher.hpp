#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/cpu/search/clusters.hpp"
#include "topiccomment/cpu/search/scan.hpp"

namespace topiccomment::detail::cpu {

/// A kernel for run_floats: the clusters whose promise reaches `least`. Those are then spent.
struct ChooseClusters {
  std::span<float> promises;
  float least;
  std::vector<std::uint32_t>& chosen;

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    constexpr float spent = -std::numeric_limits<float>::infinity();
    for (std::size_t first = 0; first < promises.size(); first += S::lanes) {
      const std::size_t count = std::min(S::lanes, promises.size() - first);
      typename S::Floats some;
      S::load_first(some, &promises[first], count);
      for (unsigned lanes = S::reaching(some, least); lanes != 0; lanes &= lanes - 1) {
        const std::size_t c = first + static_cast<std::size_t>(std::countr_zero(lanes));
        if (c < promises.size() && std::exchange(promises[c], spent) != spent)
          chosen.push_back(static_cast<std::uint32_t>(c));
      }
    }
  }
};

/// Searches only the clusters that hold promise:
///
///     query . axis + reach |query| radius  >=  the k-th best score so far
///
/// An axis has the direction of its cluster's mean, and the length of a typical row. An easy query
/// so reads few clusters and a hard one many. An infinite reach is an exact search.
class ClusterSearcher {
 public:
  /// `vectors` must be finite, and have from 1 to 2^32 - 1 rows.
  ClusterSearcher(std::shared_ptr<Context> context, MatrixView<const float> vectors)
      : context_(std::move(context)),
        clusters_(context_, vectors, cluster_count(vectors.rows)),
        sketch_(context_->threads, context_->instructions, vectors,
                {std::move(clusters_.order), clusters_.first_blocks}),
        pool_{.vectors = vectors, .sketch = sketch_.view()},
        axes_by_dimension_(vectors.cols, clusters_.means.rows()) {
    for (std::size_t c = 0; c < clusters_.means.rows(); ++c) {
      const double length = length_of(clusters_.means.view().slice(c, 1).elements());
      const double stretch = length > 0 ? std::hypot(length, clusters_.radii[c]) / length : 0;
      for (std::size_t d = 0; d < vectors.cols; ++d)
        axes_by_dimension_(d, c) = static_cast<float>(stretch * clusters_.means(c, d));
    }
  }

  /// Takes checked arguments, as Searcher does.
  void search(MatrixView<const float> queries, const SearchOptions& options, float reach,
              std::span<std::vector<Hit>> results) const {
    constexpr std::size_t queries_a_pass = 1024;  // the more, the more share a cluster's reading
    const DenormalGuard exact(Denormals::keep);
    for (std::size_t first = 0; first < queries.rows; first += queries_a_pass) {
      const std::size_t count = std::min(queries_a_pass, queries.rows - first);
      Pass pass(context_->threads, context_->instructions, pool_, queries.slice(first, count),
                for_queries(options, first, count),
                std::isinf(reach) ? Allowance::worst_case : Allowance::random);
      run(pass, reach);
      pass.write(results.subspan(first, count));
    }
  }

 private:
  /// More would take longer to build, or fill too few blocks each.
  static std::size_t cluster_count(std::size_t rows) {
    return std::min(static_cast<std::size_t>(2 * std::sqrt(rows)),
                    ceil_div(rows, SketchView::block_rows));
  }

  /// For each cluster, the queries that read it in one round.
  using Plan = std::vector<std::vector<std::uint32_t>>;

  /// Each round goes deeper below a query's best promise. Two short ones find thresholds, so that
  /// the third can read most clusters once for all their queries; the last takes what is left.
  /// Thresholds are read only between rounds, so the choice does not depend on the threads.
  void run(Pass& pass, float reach) const {
    Matrix<float> promises = promises_of(pass, reach);
    std::vector<float> bests(promises.rows());
    std::vector<std::optional<Scan>> scans(context_->threads.threads());
    Plan plan(promises.cols());
    for (const float depth : {0.0F, 0.1F, 0.4F, std::numeric_limits<float>::infinity()}) {
      std::vector<std::vector<std::uint32_t>> chosen(promises.rows());
      context_->threads.for_tiles(chosen.size(), 16, [&](Tile tile) {
        for (std::size_t q = tile.begin; q < tile.end; ++q) {
          const std::span<float> own = promises.view().slice(q, 1).elements();
          if (depth == 0) bests[q] = largest(OneLane{}, own.data(), own.size());
          const float least =
              std::fmax(pass.best[q].threshold.load(), bests[q] - depth * std::abs(bests[q]));
          run_floats(context_->instructions, ChooseClusters{own, least, chosen[q]});
        }
      });
      std::vector<std::uint32_t> wanted;
      for (std::uint32_t q = 0; q < chosen.size(); ++q) {
        for (const std::uint32_t cluster : chosen[q]) {
          if (plan[cluster].empty()) wanted.push_back(cluster);
          plan[cluster].push_back(q);
        }
      }
      context_->threads.for_tiles(wanted.size(), 1, [&](Tile tile) {
        const std::size_t cluster = wanted[tile.index];
        std::optional<Scan>& scan = scans[tile.worker];
        (scan ? *scan : scan.emplace(pass)).visit(cluster, cluster + 1, plan[cluster]);
        plan[cluster].clear();
      });
    }
  }

  /// queries x clusters
  Matrix<float> promises_of(const Pass& pass, float reach) const {
    const std::size_t rows = pass.queries.rows;
    const std::size_t size = pass.queries.cols;
    const std::size_t count = clusters_.radii.size();
    const float bias = pass.options.bias.empty() ? 0 : std::ranges::max(pass.options.bias);
    Matrix<float> promises(rows, count);
    context_->threads.for_tiles(rows, 48, [&](Tile tile) {
      multiply_add<float>(context_->instructions,
                          {pass.queries.row(tile.begin), size, 1, &axes_by_dimension_(0, 0), count,
                           &promises(tile.begin, 0), count, tile.size(), count, size});
      for (std::size_t q = tile.begin; q < tile.end; ++q) {
        const float far =
            reach * std::sqrt(exact_dot(pass.queries.row(q), pass.queries.row(q), size));
        each_column(OneLane{}, count,
                    [=, to = &promises(q, 0), radii = clusters_.radii.data()](std::size_t c) {
                      to[c] += far * radii[c] + bias;
                    });
      }
    });
    return promises;
  }

  std::shared_ptr<Context> context_;
  Clusters clusters_;
  Sketch sketch_;
  SketchedVectors pool_;
  Matrix<float> axes_by_dimension_;
};

}  // namespace topiccomment::detail::cpu
