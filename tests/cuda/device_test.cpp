// The CUDA device's cases. This one file is linked twice: with the emulator and with real CUDA.

#include <future>

#include "cuda/schedules.hpp"
#include "support/test.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/eval/selftest/self_test.hpp"
#include "topiccomment/models/topic/contrast_objective.hpp"

using namespace tc::detail;
using tc::ScoreRung;
using tc::SearchRung;
using tc::SparseRung;

namespace {

void check_passes(const tc::CheckResult& result) {
  CAPTURE(result.name, result.error);
  CHECK(result.passed());
}

std::vector<SearchRung> supported(std::vector<SearchRung> rungs) {
  const tc::Cuda device;
  std::erase_if(rungs, [&](SearchRung rung) { return !device.supports({.search = rung}); });
  return rungs;
}

/// The first round is a scan of the first rows. These go before a case's own, to be that round.
ScoreCase after_a_first_round(ScoreCase test) {
  test.segments.insert(test.segments.begin(), 4096);
  return test;
}

/// Each device gets its own copies of the segments and masks.
void check_each_rung(const ScoreInputs& in, tc::CudaTuning tuning = {}) {
  const HitLists expected = in.by_scoring_all();
  for (const ScoreRung rung : {ScoreRung::scan, ScoreRung::terms, ScoreRung::coded}) {
    CAPTURE(rung);
    tuning.score = rung;
    CHECK((best_rows(tc::Cuda(2, tuning), in.search()) == expected));
    for (const MaskedRows& part : in.segments) {
      part.segment->device_copy.reset();
      if (part.mask) part.mask->device_copy.reset();
    }
  }
}

}  // namespace

TEST_CASE("every operation matches the CPU", "[operations]") {
  in_each_schedule([] {
    const tc::Cuda device;
    for (const char* name : operation_names) check_passes(check_operation(device, name));
  });
}

TEST_CASE("check_gradient runs on the GPU", "[operations]") {
  CaseInputs<tc::Cuda> inputs{tc::Cuda()};
  const auto forward = make_operation("layer_norm", case_sizes[0], inputs);
  const auto check =
      check_gradient(inputs.parameters, [&](auto& tape) { return probe(tape, forward(tape)); });
  CAPTURE(check);
  CHECK(check.passed());
}

TEST_CASE("each rung of the sparse product matches the CPU, with the same bits every time",
          "[operations]") {
  for (const SparseRung rung : {SparseRung::plain, SparseRung::warp, SparseRung::split}) {
    CAPTURE(rung);
    const tc::Cuda device(1, {.sparse = rung});
    const auto first = run_operation(device, "sparse_linear", case_sizes[3]);
    const CaseSizes many_rows{4, 4, 4200};  // more than one grid's worth, so blocks stride
    check_passes({"many rows",
                  relative_error(run_operation(device, "sparse_linear", many_rows),
                                 run_operation(tc::Cpu<double>(), "sparse_linear", many_rows)),
                  1e-4});
    in_each_schedule([&] {
      check_passes(check_operation(device, "sparse_linear"));
      CHECK((run_operation(device, "sparse_linear", case_sizes[3]) == first));
    });
  }
}

TEST_CASE("column sums are right in one stage and in two, and the same on any threads",
          "[operations]") {
  const auto sums_on = []<tc::Device D>(const D& device, tc::Shape shape, bool weighted) {
    const tc::Matrix<float> values = make_vectors(Pattern::gaussian, shape, 1);
    tc::Tape tape(device);
    const tc::MatrixView<float> x = tape.input(values.view()).value;
    const tc::MatrixView<float> sums = tape.input(values.view().slice(0, 1)).value;
    add_column_sums(tape, x, sums, weighted ? x.data : nullptr);
    Numbers expected(values.view().row(0), values.view().row(1));
    for (std::size_t i = 0; i < x.size(); ++i)
      expected[i % shape.cols] += values.view()[i] * (weighted ? values.view()[i] : 1);
    Numbers found = numbers(device, sums);
    CHECK(relative_error(found, expected) < 1e-5);
    return found;
  };
  for (const tc::Shape shape : {tc::Shape{1, 1}, {64, 256}, {65, 257}, {391, 600}}) {
    for (const bool weighted : {false, true}) {
      CAPTURE(shape.rows, weighted);
      in_each_schedule([&] { sums_on(tc::Cuda(), shape, weighted); });
      const Numbers alone = sums_on(tc::Cpu<float>(1), shape, weighted);
      CHECK((sums_on(tc::Cpu<float>(3), shape, weighted) == alone));
    }
  }
}

TEST_CASE("each way of choosing words writes the CPU's replies", "[operations]") {
  in_each_schedule([] { check_passes(check_word_choice(tc::Cuda())); });
}

TEST_CASE("replies get the CPU's scores", "[operations]") {
  in_each_schedule([] { check_passes(check_reply_scores(tc::Cuda())); });
}

TEST_CASE("of words that tie, the first are chosen, as on the CPU", "[operations]") {
  const auto chosen_on = []<tc::Device D>(const D& device, std::optional<Sampling> sampling) {
    tc::Matrix<float> logits(8, 300);
    for (std::size_t i = 0; i < logits.view().size(); ++i)
      logits.view()[i] = i % 3 == 0 ? forbidden : -static_cast<float>(i % 2);
    // The first row has no word left, and the next has few.
    std::vector<std::uint32_t> slots;
    std::vector<tc::Random> randoms;
    for (std::uint32_t row = 0; row < 8; ++row) {
      std::fill(&logits(row, 1 + 6 * row * row), &logits(row, 299) + 1, forbidden);
      slots.push_back(row);
      randoms.emplace_back(row);
    }
    std::vector<Link> links(8, {.used = true});
    tc::Tape tape(device, tc::Mode::inference);
    std::vector<Offer> offers(8 * 12);
    const NextWords step{
        {{tape.upload(std::span(links)), 1, 8}, {}, 1, tape.upload(std::span(slots))},
        {9, false, sampling.has_value(), sampling.value_or(Sampling{}), false},
        {{}, 300, 300},
        tape.upload(std::span(randoms)),
        nullptr,
        {tape.upload(std::span(offers)), 8, 12}};
    device.for_each_row(logits.view().shape(),
                        AnswerInFloat<NextWords>{tape.input(logits.view()).value,
                                                 tape.zeros({1, 300}).value.data, step});
    device.download(std::span(offers), step.offers.data);
    std::vector<std::uint32_t> words;
    for (const Offer& offer : offers) words.push_back(offer.word);
    return words;
  };
  for (const auto sampling : {std::optional<Sampling>(),
                              {Sampling{}},
                              {Sampling{.top_k = 7}},
                              {Sampling{.top_p = 0.37}}}) {
    const auto expected = chosen_on(tc::Cpu<float>(), sampling);
    in_each_schedule([&] { CHECK(chosen_on(tc::Cuda(), sampling) == expected); });
  }
}

TEST_CASE("search gives the CPU's hits, bit for bit", "[search]") {
  in_each_schedule([] {
    const tc::Cuda device(2);
    for (const SearchCase& test : search_cases()) {
      CAPTURE(test.name());
      CHECK(search_is_exact(device, test));
    }
  });
}

TEST_CASE("each rung of search is exact on random shapes", "[search]") {
  std::uint64_t seed = 0;
  in_each_schedule([&] {
    for (const SearchRung rung :
         supported({SearchRung::scan, SearchRung::screened, SearchRung::tensor, SearchRung::mma})) {
      const tc::Cuda device(1, {.search = rung});
      for (std::size_t i = 0; i < pattern_count; ++i) {
        SearchCase test = random_search_case(seed++);
        test.pool.rows += 1024;  // past the first round, which is always a scan
        CAPTURE(rung, test.name());
        CHECK(search_is_exact(device, test));
      }
    }
  });
}

TEST_CASE("tensor cores are exact at every width, and for many queries", "[search]") {
  // On each side of every width at which a block of either rung changes its ways.
  const std::vector<SearchCase> cases{{.pool = {150, 32}, .queries = 290},
                                      {.pool = {150, 33}, .queries = 256},
                                      {.pool = {150, 96}, .queries = 130},
                                      {.pool = {150, 100}, .queries = 130},
                                      {.pool = {150, 129}, .queries = 130},
                                      {.pool = {301, 256}, .queries = 17},
                                      {Pattern::gaussian, {301, 257}, 70, 10, true, true},
                                      {Pattern::close, {256, 512}, 33},
                                      {Pattern::spiky, {256, 513}, 130},
                                      {Pattern::extreme, {250, 1024}, 17},
                                      {.pool = {150, 1025}, .queries = 17}};
  in_each_schedule([&] {
    for (const SearchRung rung : supported({SearchRung::tensor, SearchRung::mma})) {
      for (const SearchCase& test : cases) {
        CAPTURE(rung, test.name());
        CHECK(search_is_exact(tc::Cuda(1, {.search = rung}), test));
      }
    }
  });
}

TEST_CASE("a round large enough to give each block many queries is exact", "[search][large]") {
  for (const SearchRung rung : supported({SearchRung::best, SearchRung::mma})) {
    CAPTURE(rung);
    CHECK(search_is_exact(tc::Cuda(1, {.search = rung}), {.pool = {170'001, 3}, .queries = 35}));
  }
}

TEST_CASE("a pool that does not fit is searched in parts", "[search]") {
  const tc::Cuda device(1, {.max_pool_bytes = 30'000});
  CHECK(search_is_exact(device, {Pattern::duplicates, {2003, 10}, 3, 700, true, true}));
  CHECK(search_is_exact(device, {Pattern::gaussian, {2003, 10}, 20, 10, true, true}));
}

TEST_CASE("each rung of search by the score finds the hits of scoring every row", "[scores]") {
  for (const ScoreCase& test : score_cases()) {
    CAPTURE(test.name());
    CHECK(score_search_is_exact(tc::Cuda(), ScoreInputs(test)));
    const ScoreInputs in(after_a_first_round(test));
    in_each_schedule([&] { check_each_rung(in); });
  }
}

TEST_CASE("search by the score is exact on random shapes, masks and ties", "[scores]") {
  std::uint64_t seed = 0;
  in_each_schedule([&] {
    for (std::size_t i = 0; i < 6; ++i) {
      const ScoreCase test = after_a_first_round(random_score_case(seed++));
      CAPTURE(test.seed, test.name());
      check_each_rung(ScoreInputs(test));
    }
  });
}

TEST_CASE("search by the score takes queries of any length and weight", "[scores]") {
  ScoreInputs in(after_a_first_round({.segments = {}, .queries = 0}));
  TermVector all;  // so many that the steps between their ids need bridging
  for (std::uint64_t key = 20'000; key < 90'000; ++key) all.push_back({key, 1});
  EncodedRows rows = sample_rows({.segments = {}}, 300, tc::Random(3));
  rows.terms[7] = all;
  rows.terms[8] = {{1, 1e-9F}, {all.back().key, 1}};
  RowsBuilder builder;
  builder.add(rows);
  ThreadPool caller(1);
  in.segments.push_back({searchable(caller, std::move(builder).finish())});
  in.queries = {{all},  // too long to be screened
                {TermVector(all.end() - PostingBound::most_lists, all.end())},
                {{{1, 1e-20F}, {all.back().key, 1e20F}}},
                {{{1, 1e-30F}}, std::vector(10, 1e-30F), "penalty"},
                {{{1, 1e-42F}}, std::vector(10, 1e-42F)},
                {{}, std::vector(10, 0.0F)},
                {}};
  check_each_rung(in);
}

TEST_CASE("search by the score serves many queries in batches, and many hits in pages",
          "[scores][large]") {
  check_each_rung(ScoreInputs(after_a_first_round({.segments = {90}, .queries = 131})));
  check_each_rung(ScoreInputs({.segments = {9000, 70}, .k = 2500, .queries = 3, .coarse = true}));
}

TEST_CASE("segments that do not fit are searched in parts", "[scores]") {
  const ScoreInputs in(
      {.segments = {40, 70, 5000, 1, 4100, 300}, .k = 50, .allowed = 0.9F, .coarse = true});
  // The first cuts the large segments into runs of rows. The second takes each one whole.
  for (const std::size_t bytes : {50'000U, 600'000U})
    check_each_rung(in, {.max_pool_bytes = bytes});
  check_each_rung(ScoreInputs({.segments = {130, 2}, .dimensions = 0}), {.max_pool_bytes = 0});
}

TEST_CASE("threads may share a device", "[search]") {
  const tc::Cuda device;
  const ScoreInputs shared({.segments = {300, 20}, .allowed = 0.9F});
  std::vector<std::future<bool>> callers;
  for (std::size_t queries = 1; queries <= 3; ++queries) {
    callers.push_back(std::async(std::launch::async, [&, queries] {
      return search_is_exact(device, {.pool = {1500, 8}, .queries = queries}) &&
             score_search_is_exact(device, shared);
    }));
  }
  check_passes(check_training(device, tc::ModelKind::nvtm));
  for (auto& caller : callers) CHECK(caller.get());
}

TEST_CASE("twenty training steps match the CPU's losses and weights", "[training]") {
  in_each_schedule([] {
    for (const auto kind : {tc::ModelKind::nvtm, tc::ModelKind::prodlda})
      check_passes(check_training(tc::Cuda(), kind));
  });
}

TEST_CASE("replayed steps with the contrastive term match the CPU's weights", "[training]") {
  const auto train = []<tc::Device D>(const D& device) {
    using T = tc::Scalar<D>;
    const auto corpus = case_bags<T>({50, 41});
    tc::TopicNetwork<D> network(device, {.words = corpus.cols(), .hidden = 12, .topics = 5}, 3);
    ContrastObjective objective(tc::TopicObjective<D>(network, corpus, corpus, 16), network,
                                SpreadRows(corpus), std::vector<T>(corpus.cols(), 1), 5);
    tc::Trainer(device, objective, {.epochs = 3, .learning_rate = {0.01, 0.001}}).run();
    std::vector<Numbers> weights;
    for (const auto& parameter : network.parameters())
      weights.push_back(numbers(device, parameter->value()));
    return weights;
  };
  check_passes({"contrast", relative_error(train(tc::Cuda()), train(tc::Cpu<double>())), 5e-4});
}

TEST_CASE("training an LTCM matches the CPU's weights", "[training]") {
  in_each_schedule([] { check_passes(check_reply_training(tc::Cuda())); });
}

TEST_CASE("a replayed step draws fresh noise, without running its host code", "[training]") {
  const tc::Cuda device;
  CaseInputs<tc::Cuda> in(device);
  const tc::Gaussian<float> standard{in.dense({4, 8}, 0), in.dense({4, 8}, 0)};
  tc::Tape tape(device);
  tc::Cuda::Replay replay(device);
  tc::Variable<float> sample;
  int calls = 0;
  for (std::uint64_t step = 0; step < 5; ++step) {
    tape.set_step(7, step);
    replay([&] {
      ++calls;
      tape.rewind();
      sample = reparameterize(tape, standard);
    });
    Numbers expected;
    for (std::size_t i = 0; i < 32; ++i)
      expected.push_back(stream(7, Stream::noise).at(step).at(0).at(i / 8).at(i % 8).normal());
    CHECK(relative_error(numbers(device, sample.value), expected) < 1e-5);
  }
  CHECK(calls == 2);
}

TEST_CASE("a step that uploads is refused, and the device works on", "[training]") {
  const tc::Cuda device;
  tc::DeviceValue<float, tc::Cuda> value(device);
  tc::Cuda::Replay replay(device);
  replay([&] { value.set(1); });
  CHECK_FAILS(tc::ArgumentError, "cannot upload", replay([&] { value.set(2); }));
  CHECK(value.get() == 1);
}

TEST_CASE("a step may drop a buffer as it is recorded, but may not allocate one", "[training]") {
  const tc::Cuda device;
  auto buffer = zeros<float>(device, 8);
  tc::Cuda::Replay replay(device);
  replay([] {});
  CHECK_FAILS(tc::ArgumentError, "cannot allocate", replay([&] { zeros<float>(device, 8); }));
  int calls = 0;
  for (int step = 0; step < 3; ++step) {
    replay([&] {
      ++calls;
      buffer = {};
    });
  }
  CHECK(calls == 1);
}

TEST_CASE("uploads keep their order and their values, small and large", "[training]") {
  const tc::Cuda device;
  for (const std::size_t piece : {200'001U, 300'001U}) {
    const DeviceBuffer<std::uint32_t, tc::Cuda> buffer(7 * piece, device.memory());
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < 7; ++i) {
      const std::vector<std::uint32_t> values(piece, i);
      device.upload(buffer.data() + i * piece, std::span(values));
      expected.insert(expected.end(), values.begin(), values.end());
    }
    std::vector<std::uint32_t> found(expected.size());
    device.download(std::span(found), buffer.data());
    CHECK((found == expected));
  }
}

TEST_CASE("too little memory is a clear error, and the device works on", "[training]") {
  const tc::Cuda device;
  CHECK_FAILS(tc::DeviceError, "too little memory",
              DeviceBuffer<float, tc::Cuda>(std::size_t{1} << 40, device.memory()));
  check_passes(check_operation(device, "mean"));
}
