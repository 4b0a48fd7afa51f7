#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "topiccomment/core/lanes.hpp"
#include "topiccomment/cpu/search/sketch_view.hpp"

// A query's side of the screen. For any stand-in s of the query q, by Cauchy-Schwarz,
//
//     q . row  <=  s . row + |q - s| |row|
//
// so s is chosen to be cheap. It keeps only q's largest elements, and gives one small whole weight
// to each two that are nearly equal, whose codes are then added before they are multiplied. It is a
// list of terms, the largest first, and every start of that list gives a bound.
namespace topiccomment::detail::cpu {

/// In double, where no float's square overflows or vanishes.
inline double length_of(std::span<const float> row) {
  return std::sqrt(sum_columns(OneLane{}, row.size(),
                               [=](auto d) { return static_cast<double>(row[d]) * row[d]; }));
}

/// weights[0] x (two dimensions' codes) + weights[1] x (two more).
struct QueryTerm {
  std::array<std::uint32_t, 4> offsets;  ///< Of the dimensions, in a block's codes.
  std::array<std::int8_t, 4> weights;    ///< Twice over, to be repeated as one word.
};

/// So many terms are summed in 16 bits, with weights in a unit of their own.
inline constexpr std::size_t slice_terms = 16;

/// After some terms, in units of the query's and the block's steps, the query's product with a row
/// less its group's centre is at most the row's total + the slack for its block's radius.
struct QueryBound {
  double offset;
  double residual;

  double slack(double radius) const { return offset + residual * radius; }
};

/// How much a bound allows for what the stand-ins leave out.
enum class Allowance {
  worst_case,
  random,  ///< Four standard deviations, if that is independent of the row.
};

class CodedQuery {
 public:
  CodedQuery() = default;

  CodedQuery(const SketchView& sketch, std::span<const float> query, Allowance allowance)
      : length(length_of(query)) {
    const std::vector<double> elements = rotated(sketch, query);
    write_terms(sketch, elements, pair_up(elements, 0.03 * length));
    const double caution =
        allowance == Allowance::random ? std::min(1.0, 4 / std::sqrt(query.size())) : 1;
    // Floats round too: rotating a row moves its product by under 6e-4 of the two lengths'.
    for (QueryBound& bound : bounds)
      bound.residual = (caution * bound.residual + 6e-4 * length) / step;
    const double level_width = length / step / levels;
    std::size_t count = terms.size();
    for (unsigned level = 0; level < levels; ++level) {
      while (count > 1 && bounds[count - 1].residual <= level * level_width) --count;
      terms_by_level_[level] = static_cast<std::uint32_t>(count);
    }
  }

  /// How many terms, from 1 to all, leave a residual of at most this share of the query's length.
  std::size_t terms_for(double share) const {
    return terms_by_level_[static_cast<unsigned>(
        std::min(std::max(0.0, share * levels), levels - 1.0))];
  }

  std::vector<QueryTerm> terms;
  std::vector<std::int16_t> shares;  ///< A slice's sum times its share, over 2^16, joins the total.
  std::vector<QueryBound> bounds;    ///< For each number of terms, from none.
  double step = 0;                   ///< What one unit of a total stands for.
  double length = 0;

 private:
  static constexpr unsigned levels = 64;

  /// Two dimensions, or one twice, and the weight that they would best share.
  struct Pair {
    std::uint32_t first, second;
    double weight;
  };

  /// In double, where nothing overflows or vanishes.
  static std::vector<double> rotated(const SketchView& sketch, std::span<const float> query) {
    std::vector<double> elements(query.begin(), query.end());
    for (std::size_t d = 0; d < sketch.axes.rows; ++d) {
      elements[d] = sum_columns(OneLane{}, query.size(), [=, axis = sketch.axes.row(d)](auto i) {
        return static_cast<double>(axis[i]) * query[i];
      });
    }
    return elements;
  }

  /// The dimensions by falling size, near enough: a counting sort into 256 sizes.
  static std::vector<std::uint32_t> by_size(std::span<const double> elements) {
    double peak = 0x1p-500;
    for (const double element : elements) peak = std::max(peak, std::abs(element));
    const auto rank = [by = 255 / peak](double element) {
      return 255 - static_cast<std::size_t>(static_cast<int>(std::abs(element) * by));
    };
    std::array<std::uint32_t, 257> starts{};
    for (const double element : elements) ++starts[rank(element) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> order(elements.size());
    for (std::uint32_t d = 0; d < order.size(); ++d) order[starts[rank(elements[d])]++] = d;
    return order;
  }

  /// Each dimension joins the next smaller one of its sign, unless that is too much smaller.
  static std::vector<Pair> pair_up(std::span<const double> elements, double widest_gap) {
    std::vector<Pair> pairs;
    pairs.reserve(elements.size() + 1);
    std::array<std::optional<std::size_t>, 2> waiting;  // for each sign, a pair of one dimension
    for (const std::uint32_t d : by_size(elements)) {
      std::optional<std::size_t>& lone = waiting[elements[d] < 0];
      if (lone && std::abs(elements[pairs[*lone].first] - elements[d]) <= widest_gap) {
        pairs[*lone].second = d;
        pairs[*lone].weight += elements[d] / 2;
        lone.reset();
      } else {
        lone = pairs.size();
        pairs.push_back({d, d, elements[d] / 2});
      }
    }
    if (pairs.size() % 2 == 1) pairs.push_back({0, 0, 0});
    return pairs;
  }

  /// Two codes add up to 254 at most. So neither a term nor a sum passes 16 bits if no weight is
  /// over 64, and those of each sign add up to 129 at most. Each may round up by a half.
  static double finest_unit(std::span<const Pair> slice) {
    std::array<double, 2> sizes{};
    std::array<double, 2> room{129, 129};
    double unit = 0x1p-500;
    for (const Pair& pair : slice) {
      sizes[pair.weight < 0] += std::abs(pair.weight);
      room[pair.weight < 0] -= 0.5;
      unit = std::max(unit, std::abs(pair.weight) / 64);
    }
    return std::max({unit, sizes[0] / room[0], sizes[1] / room[1]});
  }

  void write_terms(const SketchView& sketch, std::span<const double> elements,
                   std::span<const Pair> pairs) {
    constexpr std::size_t slice_pairs = 2 * slice_terms;
    std::vector<double> units;
    for (std::size_t i = 0; i < pairs.size(); i += slice_pairs)
      units.push_back(finest_unit(pairs.subspan(i, std::min(slice_pairs, pairs.size() - i))));
    // The shares add up to so little that no total overflows, though each part may round down.
    step = std::reduce(units.begin(), units.end()) * 0x1p16 /
           static_cast<double>(30'000 - units.size());
    for (double& unit : units) {
      shares.push_back(static_cast<std::int16_t>(std::ceil(unit * 0x1p16 / step)));
      unit = shares.back() * step / 0x1p16;
    }

    terms.resize(pairs.size() / 2);
    bounds.resize(terms.size() + 1);
    // Each slice's part may round down, one slice may be summed in two parts, and codes are floats
    // before they are rounded.
    auto offset = static_cast<double>(units.size() + 2);
    double left_out = std::inner_product(elements.begin(), elements.end(), elements.begin(), 0.0);
    bounds[0] = {0, std::sqrt(left_out)};
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto [first, second, exact] = pairs[i];
      const int weight = static_cast<int>(exact / units[i / slice_pairs] + 64.5) - 64;
      QueryTerm& term = terms[i / 2];
      term.offsets[i % 2 * 2] = static_cast<std::uint32_t>(first * sketch.stride());
      term.offsets[i % 2 * 2 + 1] = static_cast<std::uint32_t>(second * sketch.stride());
      term.weights[i % 2] = term.weights[i % 2 + 2] = static_cast<std::int8_t>(weight);
      // Each of the two codes is too high by the middle one, and off by up to a half.
      const double kept = weight * units[i / slice_pairs];
      offset += (std::abs(kept) - 2 * SketchView::middle_code * kept) / step;
      left_out -= (first == second ? 4 : 2) * kept * (2 * exact - kept);
      bounds[i / 2 + 1] = {offset, std::sqrt(std::max(left_out, 0.0))};
    }
  }

  std::array<std::uint32_t, levels> terms_by_level_{};
};

}  // namespace topiccomment::detail::cpu
