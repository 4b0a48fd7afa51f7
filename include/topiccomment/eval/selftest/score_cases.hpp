#pragma once

// Seeded pools and queries for a search by the score, and the hits that scoring every row gives.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/core/random.hpp"
#include "topiccomment/search/score_search.hpp"

namespace topiccomment::detail {

struct ScoreCase {
  std::vector<std::size_t> segments;  ///< Each one's rows.
  std::size_t dimensions = 10;
  std::size_t k = 10;
  std::size_t queries = 8;
  float allowed = 1;    ///< The share of rows that the masks let through.
  float copies = 0;     ///< The share of rows that are near copies of what the queries ask for.
  bool coarse = false;  ///< Whether weights take so few values that ties are common.
  std::uint64_t seed = 0;
  std::size_t thread_rows = 0;  ///< How many rows in a run share a thread; 0 for no threads.

  std::string name() const {
    std::size_t rows = 0;
    for (const std::size_t size : segments) rows += size;
    return join("score search: ", rows, " x ", dimensions, " in ", segments.size(), ", ", queries,
                " queries, k ", k, allowed < 1 ? ", masked" : "", copies > 0 ? ", copies" : "",
                coarse ? ", ties" : "", thread_rows > 0 ? ", sources" : "");
  }
};

/// Keys follow Zipf's law, so some terms get bitmaps, some long lists, and many short ones.
inline TermVector sample_terms(Random random, std::size_t count, bool coarse) {
  std::map<std::uint64_t, float> weights;
  for (std::size_t i = 0; i < count; ++i) {
    const float level = 9 * random.at(i).uniform();
    const float weight = random.at(i).at(0).uniform();
    weights[static_cast<std::uint64_t>(std::exp(level))] =
        coarse ? std::ceil(2 * weight) / 4 : (1 + level) * (1 + weight) / 20;
  }
  TermVector terms;
  for (const auto& [key, weight] : weights) terms.push_back({key, weight});
  return terms;
}

inline void sample_vector(Random random, bool coarse, float scale, std::span<float> vector) {
  for (std::size_t d = 0; d < vector.size(); ++d) {
    const float value = random.at(d).normal();
    vector[d] = scale * (coarse ? std::round(value / 2) : value) /
                std::sqrt(static_cast<float>(vector.size()));
  }
}

/// Threads come again further on. Some rows have no thread, and some threads no source.
inline void sample_threads(const ScoreCase& test, Random random, EncodedRows& rows) {
  std::vector<CommentThread> threads(2 +
                                     rows.size() / std::max<std::size_t>(2 * test.thread_rows, 20));
  for (std::size_t t = 1; t < threads.size(); ++t) {
    threads[t].key = t;
    if (t % 16 == 0) continue;
    threads[t].version = 1 + random.at(t).below(1U << 30);
    threads[t].source_terms =
        std::make_shared<const TermVector>(sample_terms(random.at(t).at(7), 40, test.coarse));
  }
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const CommentThread& thread = rows.threads.emplace_back(
        threads[random.at(r / test.thread_rows).at(8).below(threads.size())]);
    const float share = test.coarse || test.copies > 0 ? 1 : (1 + random.at(r).at(9).uniform()) / 2;
    rows.source_shares.push_back(thread.source_terms ? share : 0);
  }
}

/// Some have no terms, and some no vector.
inline EncodedRows sample_rows(const ScoreCase& test, std::size_t count, Random random) {
  EncodedRows rows{.dense = Matrix<float>(count, test.dimensions)};
  for (std::size_t r = 0; r < count; ++r) {
    const bool is_copy = random.at(r).uniform() < test.copies;
    const Random own = is_copy ? Random(test.seed) : random.at(r);
    TermVector& terms = rows.terms.emplace_back(
        sample_terms(own.at(0), is_copy ? 12 : own.at(1).below(16), test.coarse));
    if (is_copy) terms.push_back({10'000 + random.at(r).at(5).below(count), 0.5F});
    if (is_copy || own.at(2).below(9) != 0)
      sample_vector(own.at(3), test.coarse, 1, rows.dense.view().slice(r, 1).elements());
    const float penalty = own.at(4).uniform();
    rows.biases["penalty"].push_back(-(test.coarse ? std::round(penalty) : penalty) / 4);
  }
  if (test.thread_rows > 0) sample_threads(test, random, rows);
  return rows;
}

/// By turns they have every part, and lack each one; the dense part's weight varies widely.
inline Query sample_query(const ScoreCase& test, std::size_t number) {
  const Random random = test.copies > 0 ? Random(test.seed) : Random(test.seed).at(number + 9);
  Query query;
  if (number % 8 != 3)
    query.terms = sample_terms(random.at(0), number % 8 == 5 ? 2 : 80, test.coarse);
  for (std::uint64_t key = 10'000; test.copies > 0 && key < 10'003; ++key)
    query.terms.push_back({key, 0.25F});
  if (number % 4 != 1) {
    query.dense.resize(test.dimensions);
    sample_vector(random.at(3), test.coarse, std::pow(4.0F, static_cast<float>(number % 3)) / 4,
                  query.dense);
  }
  if (number % 8 != 1 && number % 8 != 6) query.bias = "penalty";
  if (number % 8 != 4) query.mix = number % 3 == 0 ? SourceMix{0.3F, 0.7F} : SourceMix{1, 0.1F};
  // One query stops short of the rows' last dimensions, and one goes on past them.
  if (number % 8 == 2) query.dense.resize(test.dimensions / 2);
  if (number % 8 == 7) query.dense.resize(test.dimensions + 3, 1);
  return query;
}

struct ScoreInputs {
  explicit ScoreInputs(const ScoreCase& test) : k(test.k) {
    ThreadPool caller(1);
    for (const std::size_t size : test.segments) {
      const Random random = Random(test.seed + 1).at(segments.size());
      RowsBuilder builder;
      builder.add(sample_rows(test, size, random));
      auto mask = std::make_shared<RowMask>(size);
      for (std::size_t row = 0; row < size; ++row) {
        if (random.at(row).at(6).uniform() > test.allowed) mask->hide(row);
      }
      segments.push_back(
          {searchable(caller, std::move(builder).finish()), test.allowed < 1 ? mask : nullptr});
    }
    for (std::size_t q = 0; q < test.queries; ++q) queries.push_back(sample_query(test, q));
  }

  ScoreSearch search() const { return {segments, queries, k}; }

  HitLists by_scoring_all() const {
    HitLists results;
    for (const Query& query : queries) {
      std::vector<Hit>& hits = results.emplace_back();
      std::size_t first_row = 0;
      for (const auto& [segment, mask] : segments) {
        const std::vector<float> scores = score_all(*segment, query);
        for (std::size_t row = 0; row < scores.size(); ++row) {
          if (scores[row] != no_match && (!mask || mask->allows(row)))
            hits.push_back({first_row + row, scores[row]});
        }
        first_row += scores.size();
      }
      keep_best(hits, k);
    }
    return results;
  }

  std::vector<MaskedRows> segments;
  std::vector<Query> queries;
  std::size_t k;
};

/// Small cases that reach every branch of a device's search.
inline std::vector<ScoreCase> score_cases() {
  return {
      {.segments = {1}},
      {.segments = {700}, .dimensions = 0},
      {.segments = {posting_tile_rows + 70}, .dimensions = 33, .seed = 1},
      {.segments = {513, 1, 64, 2000, 63, 5}, .dimensions = 100, .allowed = 0.9F, .seed = 2},
      {.segments = {3000, 512}, .dimensions = 3, .k = 40, .coarse = true, .seed = 3},
      {.segments = {5000}, .k = 1, .allowed = 0.01F, .seed = 4},
      {.segments = {6000, 300}, .allowed = 0.9F, .copies = 0.8F, .seed = 5},
      {.segments = {900, 900}, .k = 1500, .queries = 3, .seed = 6},
      {.segments = {7000, 130}, .dimensions = 20, .allowed = 0.9F, .seed = 7, .thread_rows = 50},
      {.segments = {4000}, .copies = 0.5F, .coarse = true, .seed = 8, .thread_rows = 1}};
}

inline ScoreCase random_score_case(std::uint64_t seed) {
  const Random random(seed);
  ScoreCase test{
      .segments = std::vector<std::size_t>(1 + random.at(2).below(seed % 6 == 1 ? 40 : 3)),
      .dimensions = random.at(0).below(45),
      .k = 1 + random.at(1).below(seed % 4 == 0 ? 300 : 12),
      .allowed = std::array{1.0F, 0.9F, 0.02F}[seed % 3],
      .copies = seed % 5 == 0 ? 0.3F : 0,
      .coarse = seed % 2 == 1,
      .seed = seed,
      .thread_rows = seed % 7 % 3 == 0 ? 0 : 1 + random.at(4).below(100)};
  for (std::size_t s = 0; s < test.segments.size(); ++s)
    test.segments[s] = 1 + random.at(3).at(s).below(3000 / test.segments.size());
  return test;
}

/// Whether the device gives the same rows and the same scores, bit for bit.
template <Device D>
bool score_search_is_exact(const D& device, const ScoreInputs& in) {
  return best_rows(device, in.search()) == in.by_scoring_all();
}

}  // namespace topiccomment::detail
