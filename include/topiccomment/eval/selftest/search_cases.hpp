#pragma once

// One list of searches for every device and instruction set, each checked against brute force.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "topiccomment/core/random.hpp"
#include "topiccomment/search/vector_index.hpp"

namespace topiccomment::detail {

enum class Pattern {
  gaussian,
  duplicates,  ///< Seven vectors over and over: ties everywhere.
  identical,   ///< Nothing can be screened out.
  zeros,
  wild_scales,  ///< Lengths from 1e-15 to 1e15.
  rising,       ///< Each row beats all before it: the worst order for a running threshold.
  extreme,      ///< All of one size and sign: the largest integer sums.
  spiky,        ///< Two large neighbouring elements: the largest pairs.
  close,        ///< Scores differ by less than the codes can show.
  tiny,         ///< Scores are denormal.
  decaying,     ///< Off centre, with most of its spread along a few slanted axes.
};
inline constexpr std::size_t pattern_count = 11;

struct SearchCase {
  Pattern pattern = Pattern::gaussian;
  Shape pool;
  std::size_t queries = 1;
  std::size_t k = 10;
  bool biased = false;
  bool masked = false;

  std::string name() const {
    return join("pattern ", static_cast<int>(pattern), ", pool ", pool, ", ", queries,
                " queries, k ", k, biased ? ", biased" : "", masked ? ", masked" : "");
  }
};

inline float pattern_element(Pattern pattern, Random random, Shape at, std::size_t cols) {
  const float noise = random.at(at.rows).at(at.cols).normal();
  const float shared = Random(9).at(at.cols).normal();
  switch (pattern) {
    case Pattern::gaussian:
      return noise;
    case Pattern::duplicates:
      return random.at(at.rows % 7).at(at.cols).normal();
    case Pattern::identical:
      return shared;
    case Pattern::zeros:
      return at.rows % 50 == 49 ? noise : 0;
    case Pattern::wild_scales:
      return noise * std::pow(10.0F, 30 * random.at(at.rows).uniform() - 15);
    case Pattern::rising:
      return shared * static_cast<float>(at.rows + 1);
    case Pattern::extreme:
      return (at.rows % 3 == 1 ? -1.0F : 1.0F) * (1 + noise / 1000);
    case Pattern::spiky:
      return at.cols / 2 == random.at(at.rows).below(cols) / 2 ? 1 + noise / 10 : noise / 100;
    case Pattern::close:
      return shared + noise / 1000;
    case Pattern::tiny:
      return noise * 1e-21F;
    case Pattern::decaying:
      return shared + noise / 4 + random.at(at.rows).at(cols + at.cols % 3).normal();
  }
  return 0;
}

inline Matrix<float> make_vectors(Pattern pattern, Shape shape, std::uint64_t seed) {
  Matrix<float> vectors(shape.rows, shape.cols);
  for (std::size_t r = 0; r < shape.rows; ++r) {
    for (std::size_t c = 0; c < shape.cols; ++c)
      vectors(r, c) = pattern_element(pattern, Random(seed), {r, c}, shape.cols);
  }
  return vectors;
}

inline SearchCase random_search_case(std::uint64_t seed) {
  const Random random(seed);
  const std::size_t dimensions = 1 + random.at(0).below(seed % 4 == 0 ? 400 : 40);
  return {static_cast<Pattern>(seed % pattern_count),
          {random.at(1).below(700), dimensions},
          1 + random.at(2).below(20),
          1 + random.at(3).below(seed % 5 == 0 ? 800 : 20),
          random.at(4).below(3) == 0,
          random.at(5).below(3) == 0};
}

inline std::vector<SearchCase> search_cases() {
  std::vector<SearchCase> cases;
  for (const std::size_t queries : {1U, 20U}) {
    cases.push_back({.pool = {0, 4}, .queries = queries});
    cases.push_back({.pool = {3, 4}, .queries = queries});
    for (std::size_t pattern = 0; pattern < pattern_count; ++pattern) {
      cases.push_back(
          {static_cast<Pattern>(pattern), {1201, pattern % 2 == 0 ? 128U : 100U}, queries});
    }
  }
  cases.push_back({.pool = {17, 1}, .k = 17});
  cases.push_back({.pattern = Pattern::extreme, .pool = {70, 769}, .queries = 5});
  for (const std::size_t dimensions :
       {384U, 1024U})  // a GPU's tensor cores take fewer rows at once
    cases.push_back({.pool = {201, dimensions}, .queries = 35});
  cases.push_back({.pool = {35'001, 9}, .queries = 3, .biased = true, .masked = true});
  for (const std::size_t queries : {1U, 6U})  // large enough for the CPU to turn it
    cases.push_back({.pattern = Pattern::decaying, .pool = {32'800, 27}, .queries = queries});
  // This overflows a GPU's list of candidates.
  cases.push_back({.pattern = Pattern::rising, .pool = {60'000, 3}, .queries = 2});
  cases.push_back({.pool = {130, 12}, .queries = 1027, .k = 3});
  cases.push_back({.pool = {2500, 33}, .queries = 2, .k = 1024});
  cases.push_back(
      {.pattern = Pattern::duplicates, .pool = {2500, 7}, .queries = 2, .k = 2100, .masked = true});
  return cases;
}

inline std::vector<std::vector<Hit>> brute_force(MatrixView<const float> pool,
                                                 MatrixView<const float> queries,
                                                 const SearchOptions& options) {
  std::vector<std::vector<Hit>> results(queries.rows);
  for (std::size_t q = 0; q < queries.rows; ++q) {
    for (std::size_t r = 0; r < pool.rows; ++r) {
      if (!options.mask.empty() && options.mask[r] == 0) continue;
      const float dot = exact_dot(queries.row(q), pool.row(r), pool.cols);
      results[q].push_back({r, options.bias.empty() ? dot : dot + options.bias[r]});
    }
    keep_best(results[q], options.k);
  }
  return results;
}

/// A case's arrays.
struct SearchInputs {
  explicit SearchInputs(const SearchCase& test)
      : pool(make_vectors(test.pattern, test.pool, 1)),
        queries(make_vectors(test.pattern, {test.queries, test.pool.cols}, 2)),
        k(test.k) {
    for (std::size_t r = 0; r < test.pool.rows; ++r) {
      if (test.biased) bias.push_back(2 * Random(3).at(r).normal());
      if (test.masked) mask.push_back(Random(4).at(r).below(8) != 0);
    }
  }
  SearchOptions options() const { return {k, bias, mask}; }

  Matrix<float> pool;
  Matrix<float> queries;
  std::size_t k;
  std::vector<float> bias;
  std::vector<std::uint8_t> mask;
};

/// Whether the device gives the same rows and the same scores, bit for bit.
template <Device D>
bool search_is_exact(const D& device, const SearchCase& test) {
  const SearchInputs in(test);
  return VectorIndex<D>(device, in.pool.view()).search(in.queries.view(), in.options()) ==
         brute_force(in.pool.view(), in.queries.view(), in.options());
}

}  // namespace topiccomment::detail
