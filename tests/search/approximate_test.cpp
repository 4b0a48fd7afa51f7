#include "support/instruction_sets.hpp"
#include "support/test.hpp"
#include "topiccomment/eval/selftest/search_cases.hpp"
#include "topiccomment/search/approximate_index.hpp"

using namespace tc::detail;
using Cpu = tc::Cpu<float>;

TEST_CASE("approximate search meets its recall on new queries, and says what it is", "[search]") {
  const SearchInputs in(
      {.pool = {8000, 8}, .queries = 400, .biased = GENERATE(false, true), .masked = true});
  const auto unseen = in.queries.view().slice(200, 200);
  const auto build = [&](std::size_t threads) {
    return tc::ApproximateIndex(Cpu(threads), in.pool.view(), in.queries.view().slice(0, 200),
                                {0.8, in.options()});
  };
  const tc::ApproximateIndex index = build(3);
  const auto found = index.search(unseen, in.options());
  const auto exact = brute_force(in.pool.view(), unseen, in.options());
  double shared = 0;
  for (std::size_t q = 0; q < unseen.rows; ++q) {
    CHECK(found[q].size() == in.k);
    for (const tc::Hit hit : found[q])
      shared += static_cast<double>(std::ranges::count(exact[q], hit));
  }
  const double recall = shared / 2000;
  CHECK(recall >= 0.78);
  CHECK(recall < 0.99);  // or it would be reading everything
  CHECK(std::abs(index.recall(unseen, in.options()) - recall) < 1e-9);
  CHECK(build(1).search(unseen, in.options()) == found);
}

TEST_CASE("approximate search reads each cluster once when a mask leaves few rows", "[search]") {
  const SearchInputs in({.pool = {1400, 8}, .queries = 20});
  std::vector<std::uint8_t> mask(1400);
  for (std::size_t row = 0; row < mask.size(); row += 7) mask[row] = 1;
  const tc::SearchOptions all{.k = 300, .mask = mask};
  const auto exact = brute_force(in.pool.view(), in.queries.view(), all);
  for (const auto set : instruction_sets()) {
    const tc::ApproximateIndex index(Cpu(2, set), in.pool.view(), in.queries.view(), {0.5});
    CHECK(index.search(in.queries.view(), all) == exact);
  }
}

TEST_CASE("approximate search reads a cluster whose rows nearly cancel", "[search]") {
  const float rows[] = {1e18F, -1e18F, 3e-22F};
  const float sample = 1;
  const float query = -1;
  const tc::ApproximateIndex index(Cpu(), {rows, 3, 1}, {&sample, 1, 1});
  CHECK(index.search({&query, 1, 1}, {.k = 1})[0] == std::vector<tc::Hit>{{1, 1e18F}});
}

TEST_CASE("approximate search takes awkward pools, and refuses bad ones", "[search]") {
  for (std::size_t pattern = 0; pattern < pattern_count; ++pattern) {
    const SearchInputs in({static_cast<Pattern>(pattern), {pattern % 2 == 0 ? 500U : 3U, 9}, 5});
    const tc::ApproximateIndex index(Cpu(), in.pool.view(), in.queries.view(), {.recall = 1});
    const auto found = index.search(in.queries.view());
    const auto exact = brute_force(in.pool.view(), in.queries.view(), {});
    CAPTURE(pattern);
    for (std::size_t q = 0; q < 5; ++q)
      CHECK(std::ranges::equal(found[q], exact[q], {}, &tc::Hit::score, &tc::Hit::score));
  }
  SearchInputs in({.pool = {40, 5}});
  const auto pool = in.pool.view();
  CHECK_FAILS(tc::ArgumentError, "recall",
              tc::ApproximateIndex(Cpu(), pool, pool, {.recall = NAN}));
  CHECK_FAILS(tc::ArgumentError, "sample", tc::ApproximateIndex(Cpu(), pool, pool.slice(0, 0)));
  in.pool(7, 1) = NAN;
  CHECK_FAILS(tc::InputError, "row 7", tc::ApproximateIndex(Cpu(), pool, in.queries.view()));
}
