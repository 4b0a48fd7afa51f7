#include <sys/mman.h>

#include <numeric>

#include "support/instruction_sets.hpp"
#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/search_cases.hpp"

using namespace tc::detail;
using Cpu = tc::Cpu<float>;
using Index = tc::VectorIndex<Cpu>;

TEST_CASE("search equals brute force on each instruction set", "[search]") {
  std::vector<SearchCase> cases = search_cases();
  for (std::uint64_t seed = 0; seed < 150; ++seed) cases.push_back(random_search_case(seed));
  for (const auto set : instruction_sets()) {
    const Cpu device(3, set);
    for (const SearchCase& test : cases) {
      CAPTURE(set, test.name());
      CHECK(search_is_exact(device, test));
    }
  }
}

TEST_CASE("a score is the float64 product, rounded once", "[search]") {
  for (const std::size_t size : {1U, 7U, 8U, 100U, 1031U}) {
    const auto vectors = make_vectors(Pattern::gaussian, {2, size}, 3);
    long double sum = 0;
    for (std::size_t i = 0; i < size; ++i)
      sum += static_cast<long double>(vectors(0, i)) * vectors(1, i);
    CHECK(exact_dot(&vectors(0, 0), &vectors(1, 0), size) == static_cast<float>(sum));
  }
}

TEST_CASE("a large pool's rows are grouped, and search still equals brute force", "[search]") {
  const SearchCase test{GENERATE(Pattern::spiky, Pattern::decaying, Pattern::duplicates),
                        {100'003, 12},
                        5,
                        10,
                        GENERATE(false, true),
                        true};
  const SearchInputs in(test);
  const auto expected = brute_force(in.pool.view(), in.queries.view(), in.options());
  const Index index(Cpu(2), in.pool.view());
  CHECK(index.search(in.queries.view(), in.options()) == expected);
  CHECK(index.search(in.queries.view().slice(0, 1), in.options())[0] == expected[0]);
}

namespace {

struct SketchedPool {
  explicit SketchedPool(const tc::Matrix<float>& pool)
      : sketch(threads, set, pool.view(), cpu::group_by_largest(threads, set, pool.view())) {}

  ThreadPool threads{1};
  tc::InstructionSet set = tc::best_instruction_set();
  cpu::Sketch sketch;
};

/// What the screen allows each row of the first block to score above its centre.
struct FirstBounds {
  const cpu::SketchView& sketch;
  const cpu::CodedQuery& query;
  std::size_t terms;
  std::vector<double>& bounds;

  template <cpu::Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    cpu::BlockTotals<S> totals;
    totals.sum(sketch.codes, query, 0, terms);
    totals.for_each_above(INT16_MIN, [&](std::size_t /*row*/, int total) {
      bounds.push_back((total + query.bounds[terms].slack(sketch.scales[0].radius)) * query.step *
                       sketch.scales[0].step);
    });
  }
};

}  // namespace

TEST_CASE("each start of a query's terms bounds every row, and all of them do so closely",
          "[search]") {
  const auto pattern = static_cast<Pattern>(GENERATE(range(std::size_t{0}, pattern_count)));
  const std::size_t size = GENERATE(3U, 100U, 301U);
  const auto pool = make_vectors(pattern, {cpu::SketchView::block_rows, size}, 1);
  const SketchedPool sketched(pool);
  const cpu::SketchView& sketch = sketched.sketch.view();
  // A row along the query is where Cauchy-Schwarz has no room to spare.
  const cpu::CodedQuery query(sketch, {&pool(49, 0), size}, cpu::Allowance::worst_case);
  for (const auto set : instruction_sets()) {
    for (std::size_t terms = 1; terms <= query.terms.size(); terms += 1 + terms / 8) {
      CAPTURE(pattern, size, set, terms);
      std::vector<double> bounds;
      cpu::run_floats(set, FirstBounds{sketch, query, terms, bounds});
      REQUIRE(bounds.size() == pool.rows());
      for (std::size_t r = 0; r < pool.rows(); ++r) {
        for (std::size_t d = 0; d < size; ++d)
          bounds[r] -= pool(49, d) * (static_cast<double>(pool(r, d)) - sketch.centres(0, d));
      }
      CHECK(std::ranges::all_of(bounds, [](double excess) { return excess >= 0; }));
    }
  }
  CHECK(query.bounds.back().residual * query.step <= 0.15 * query.length);
}

TEST_CASE("a row's bound lies near its score, and half the terms hold most of a query",
          "[search]") {
  const SearchInputs in({.pool = {cpu::SketchView::block_rows, 100}});
  const SketchedPool sketched(in.pool);
  const cpu::SketchView& sketch = sketched.sketch.view();
  const cpu::CodedQuery query(sketch, in.queries.view().elements(), cpu::Allowance::worst_case);
  std::vector<double> bounds;
  cpu::run_floats(sketched.set, FirstBounds{sketch, query, query.terms.size(), bounds});
  const float centre_score = exact_dot(&in.queries(0, 0), sketch.centres.row(0), 100);
  for (std::size_t r = 0; r < in.pool.rows(); ++r)  // scores spread by 10
    CHECK(centre_score + bounds.at(r) < exact_dot(&in.queries(0, 0), &in.pool(r, 0), 100) + 12);
  CHECK(query.terms_for(0.35) <= query.terms.size() / 2);
}

TEST_CASE("only a pool with a few wide, slanted axes is rotated", "[search]") {
  for (const Pattern pattern : {Pattern::gaussian, Pattern::decaying}) {
    const auto pool = make_vectors(pattern, {32'768, 40}, 1);
    CHECK(cpu::sketch_axes(tc::best_instruction_set(), pool.view()).rows() ==
          (pattern == Pattern::decaying ? 40 : 0));
  }
}

TEST_CASE("rows and queries that overflow as they are rotated are still found", "[search]") {
  SearchInputs in({Pattern::decaying, {32'800, 12}, GENERATE(2U, 5U)});
  for (float& value : in.queries.view().elements()) value = std::abs(value) * 1e-3F;
  const bool in_pool = GENERATE(true, false);
  for (float& value : in.pool.view().elements()) value *= in_pool ? 1 : 1e-3F;
  std::fill_n(in_pool ? &in.pool(1, 0) : &in.queries(1, 0), 12, 3.3e38F);
  CHECK(Index(Cpu(), in.pool.view()).search(in.queries.view()) ==
        brute_force(in.pool.view(), in.queries.view(), {}));
}

TEST_CASE("a query too tiny to have a code is still answered exactly", "[search]") {
  SearchInputs in({.pool = {3000, 16}, .queries = GENERATE(1U, 8U)});
  for (float& value : in.queries.view().elements()) value *= 1e-37F;
  CHECK(Index(Cpu(), in.pool.view()).search(in.queries.view()) ==
        brute_force(in.pool.view(), in.queries.view(), {}));
}

TEST_CASE("least scores cut each query's list, and keep a hit that equals them", "[search]") {
  const SearchInputs in({.pool = {3000, 20}, .queries = 130});
  auto expected = brute_force(in.pool.view(), in.queries.view(), {});
  std::vector<float> least;
  for (auto& hits : expected) {
    hits.resize(1 + least.size() % 10);
    least.push_back(hits.back().score);
  }
  const Index index(Cpu(2), in.pool.view());
  CHECK(index.search(in.queries.view(), {.min_scores = least}) == expected);
  CHECK_FAILS(tc::ArgumentError, "130 least scores",
              index.search(in.queries.view().slice(0, 1), {.min_scores = least}));
}

TEST_CASE("ties go by insertion, so a short list is a prefix of a long one", "[search]") {
  const SearchInputs in({.pattern = Pattern::duplicates, .pool = {40'000, 6}});
  const Index index(Cpu(2), in.pool.view());
  const auto ten = index.search(in.queries.view(), {.k = 10})[0];
  const auto hundred = index.search(in.queries.view(), {.k = 100})[0];
  REQUIRE(hundred.size() == 100);
  CHECK(ten == std::vector(hundred.begin(), hundred.begin() + 10));
  for (std::size_t i = 0; i < 100; ++i) CHECK(hundred[i].row == hundred[0].row % 7 + 7 * i);
}

TEST_CASE("small pools give what they have", "[search]") {
  for (const std::size_t rows : {0U, 3U}) {
    const SearchInputs in({.pool = {rows, 4}, .queries = 20});
    for (const auto& hits : Index(Cpu(), in.pool.view()).search(in.queries.view()))
      CHECK(hits.size() == rows);
  }
}

TEST_CASE("bad vectors and shapes are refused by name", "[search]") {
  SearchInputs in({.pool = {40, 5}, .queries = 3});
  const Index index(Cpu(), in.pool.view());
  const std::vector<float> short_bias(39);
  const std::vector<float> nan_bias(40, NAN);
  CHECK_FAILS(tc::ArgumentError, "39 values",
              index.search(in.queries.view(), {.bias = short_bias}));
  CHECK_FAILS(tc::InputError, "bias", index.search(in.queries.view(), {.bias = nan_bias}));
  CHECK_FAILS(tc::ArgumentError, "1 x 4 and 40 x 5", index.search(tc::Matrix<float>(1, 4).view()));
  in.queries(2, 1) = INFINITY;
  CHECK_FAILS(tc::InputError, "query 2", index.search(in.queries.view()));
  in.pool(33, 4) = NAN;
  CHECK_FAILS(tc::InputError, "row 33", Index(Cpu(), in.pool.view()));

  tc::Matrix<float> huge(1, 1);
  huge(0, 0) = 1e30F;
  CHECK_FAILS(tc::InputError, "overflows", Index(Cpu(), huge.view()).search(huge.view()));
}

TEST_CASE("the last row of a pool past 4 GiB is found", "[search]") {
  // Pages that are never written cost no memory, so only the last block needs real codes.
  constexpr tc::Shape shape{4'224'000, 1024};
  const auto reserve = [](std::size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    return std::shared_ptr<void>(pages, [bytes](void* start) { munmap(start, bytes); });
  };
  const auto floats = reserve(shape.rows * shape.cols * sizeof(float));
  const tc::MatrixView<float> vectors{static_cast<float*>(floats.get()), shape.rows, shape.cols};
  vectors(shape.rows - 1, 1023) = 2;
  tc::Matrix<float> last_rows(cpu::SketchView::block_rows, shape.cols);
  last_rows(last_rows.rows() - 1, 1023) = 2;
  const SketchedPool last(last_rows);
  cpu::SketchView sketch = last.sketch.view();
  const std::size_t blocks = shape.rows / cpu::SketchView::block_rows;
  std::vector<cpu::BlockScale> scales(blocks, {1e-6F, 1});
  scales.back() = sketch.scales[0];
  const std::vector<std::size_t> first_blocks{0, blocks};
  sketch.scales = scales;
  sketch.first_blocks = first_blocks;
  const auto pages = reserve(sketch.bytes());
  auto* codes = static_cast<std::uint8_t*>(pages.get());
  REQUIRE(sketch.offset(blocks - 1) > std::size_t{1} << 32);
  for (std::size_t d = 0; d < shape.cols; ++d) {
    std::copy_n(sketch.codes + d * last.sketch.view().stride(), cpu::SketchView::block_rows,
                codes + sketch.offset(blocks - 1) + d * sketch.stride());
  }
  sketch.codes = codes;
  const std::vector least{1.0F};

  const cpu::Searcher searcher(std::make_shared<cpu::Context>(2, tc::best_instruction_set()),
                               {vectors, sketch});
  std::vector<std::vector<tc::Hit>> hits(1);
  searcher.search(vectors.slice(shape.rows - 1, 1), {.k = 1, .min_scores = least}, hits);
  CHECK(hits[0] == std::vector<tc::Hit>{{shape.rows - 1, 4}});
}
