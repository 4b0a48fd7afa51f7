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

TEST_CASE("both screens drop most rows that cannot be hits", "[search]") {
  const SearchInputs in({GENERATE(Pattern::gaussian, Pattern::decaying), {32'768, 40}});
  ThreadPool threads(1);
  const cpu::Sketch sketch(threads, tc::best_instruction_set(), in.pool.view());
  const SketchView& view = sketch.view();
  const cpu::CodedQueries coded(tc::best_instruction_set(), view, in.queries.view());
  std::vector queries = coded.all();
  queries[0].set_threshold(brute_force(in.pool.view(), in.queries.view(), {})[0].back().score);
  const cpu::RowValues no_bias{};
  std::vector<cpu::Block> blocks;
  for (std::size_t b = 0; b < view.heads.rows; ++b)
    blocks.push_back({b, view.heads.row(b), no_bias.lanes.data()});
  std::vector<cpu::Survivor> survivors(blocks.size());
  std::vector<cpu::RowValues> bounds(blocks.size());
  std::vector<std::uint8_t> unpacked(cpu::BatchScreen::unpacked_bytes(view));
  for (const auto set : instruction_sets()) {
    std::size_t count = 0;
    cpu::run_bytes(
        set, cpu::BatchScreen{view, blocks, queries, unpacked.data(), survivors.data(), count});
    CHECK(count < blocks.size() / 2);
    for (const bool prescreened : {true, false}) {
      cpu::run_bytes(set, cpu::Screen{view, blocks, queries, prescreened, survivors.data(),
                                      bounds.data(), count});
      CHECK(count >= 9);
      CHECK(count < 100);
    }
  }
}

TEST_CASE("a pool with a few wide axes is turned, and gets a short head", "[search]") {
  ThreadPool threads(1);
  for (const auto& [pattern, lines] :
       {std::pair(Pattern::gaussian, 5U), std::pair(Pattern::decaying, 1U)}) {
    const auto pool = make_vectors(pattern, {32'768, 40}, 1);
    CHECK(cpu::Sketch(threads, tc::best_instruction_set(), pool.view()).view().head_lines == lines);
  }
}

TEST_CASE("rows and queries that overflow as they are turned are still found", "[search]") {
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
  constexpr tc::Shape shape{4'200'000, 1024};
  const auto reserve = [](std::size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    return std::shared_ptr<void>(pages, [bytes](void* start) { munmap(start, bytes); });
  };
  const auto floats = reserve(shape.rows * shape.cols * sizeof(float));
  const tc::MatrixView<float> vectors{static_cast<float*>(floats.get()), shape.rows, shape.cols};
  const std::size_t tail = shape.rows - block_rows;
  vectors(shape.rows - 1, 1023) = 2;
  const Cpu device(2);
  const cpu::Sketch last(device.host_threads(), tc::best_instruction_set(),
                         vectors.slice(tail, block_rows));
  SketchView sketch = last.view();
  std::vector<std::shared_ptr<void>> pages;
  for (auto* codes : {&sketch.heads, &sketch.rests}) {
    const std::size_t blocks = shape.rows / block_rows;
    auto* all = static_cast<std::uint8_t*>(pages.emplace_back(reserve(blocks * codes->cols)).get());
    std::copy_n(codes->data, codes->cols, all + (blocks - 1) * codes->cols);
    *codes = {all, blocks, codes->cols};
  }
  const std::vector least{1.0F};

  const cpu::Searcher searcher(std::make_shared<cpu::Context>(2, tc::best_instruction_set()),
                               {vectors, sketch});
  std::vector<std::vector<tc::Hit>> hits(1);
  searcher.search(vectors.slice(shape.rows - 1, 1), {.k = 1, .min_scores = least}, hits);
  CHECK(hits[0] == std::vector<tc::Hit>{{shape.rows - 1, 4}});
}
