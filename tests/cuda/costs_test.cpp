// What each job asks of the GPU, as the emulator counts it: launches, copies, waits and memory.

#include <emulator.hpp>

#include "cuda/current_gpu.hpp"
#include "kernels/device/segment_copy.cuh"
#include "kernels/search.cuh"
#include "support/test.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/eval/selftest/self_test.hpp"
#include "topiccomment/index/snapshot.hpp"

using namespace tc::detail;
using namespace tc::detail::cuda;
using emulator::Order;
using tc::ScoreRung;

namespace {

/// What one search asks of the GPU. Its hits are checked too.
emulator::Counts cost_of(const tc::Cuda& device, const ScoreInputs& in) {
  const emulator::Scope scope;
  CHECK(score_search_is_exact(device, in));
  return emulator::counts;
}

}  // namespace

TEST_CASE("a large batch is screened on tensor cores up to 1,024 dimensions", "[emulator]") {
  const auto products = [](std::size_t dimensions) {
    const emulator::Scope scope;
    CHECK(search_is_exact(tc::Cuda(), {.pool = {200, dimensions}, .queries = 17}));
    return emulator::counts.wmma_products;
  };
  // The second tile's 128 rows, by 32 queries, in cubes of 16.
  for (const std::size_t dimensions : {256U, 384U, 1024U})
    CHECK(products(dimensions) == 8 * 2 * dimensions / 16);
  CHECK(products(1025) == 0);
}

TEST_CASE("a sorted pool overflows the candidate list and is searched again", "[emulator]") {
  const auto waits = [](Pattern pattern) {
    const tc::Cuda device;
    const emulator::Scope scope;
    CHECK(search_is_exact(device, {pattern, {60'000, 3}, 2}));
    return emulator::counts.synchronizations;
  };
  CHECK(waits(Pattern::gaussian) == 1);
  CHECK(waits(Pattern::identical) == 1);
  CHECK(waits(Pattern::rising) > 1);
}

TEST_CASE("a pool larger than the card is searched in parts", "[emulator]") {
  const emulator::Scope scope({.memory_bytes = 400'000});
  CHECK(search_is_exact(tc::Cuda(), {.pool = {3000, 100}, .queries = 2, .biased = true}));
  const ScoreInputs in({.segments = {100, 3000, 100}, .dimensions = 100, .queries = 2});
  CHECK(score_search_is_exact(tc::Cuda(), in));
}

TEST_CASE("launches and copies depend on the rows, not on the segments", "[emulator]") {
  const tc::Cuda device;
  for (const std::size_t rows : {2080U, 4120U, 20'000U}) {
    CAPTURE(rows);
    const auto warm_cost = [&](std::size_t segments) {
      const ScoreInputs in({.segments = std::vector(segments, rows / segments),
                            .k = rows / 100,
                            .queries = 2,
                            .allowed = 0.9F});
      cost_of(device, in);
      return cost_of(device, in);
    };
    const emulator::Counts one = warm_cost(1);
    const emulator::Counts forty = warm_cost(40);
    CHECK(one.launches == forty.launches);
    CHECK(one.copies == 3);  // plans and states go up, and keys come down
    CHECK(forty.copies == 3);
  }
}

TEST_CASE("segments and masks stay on the card for as long as they live", "[emulator]") {
  const tc::Cuda device;
  ScoreInputs in({.segments = {3000, 500}, .queries = 1, .allowed = 0.9F});
  const std::size_t pool_bytes = Footprint(in.segments).all;
  cost_of(device, in);
  const emulator::Counts warm = cost_of(device, in);
  CHECK(warm.allocations == 0);
  CHECK(warm.uploaded_bytes < pool_bytes / 20);

  const auto mask = std::make_shared<RowMask>(3000);
  mask->hide(in.by_scoring_all()[0][0].row % 3000);
  in.segments[0].mask = mask;
  CHECK(cost_of(device, in).uploaded_bytes == warm.uploaded_bytes + 8 * mask->words.size());

  const std::size_t before = free_memory();
  const std::size_t last_bytes = Footprint(std::span(in.segments).last(1)).all;
  in.segments.pop_back();
  CHECK(free_memory() == before + last_bytes);
}

TEST_CASE("an index sends its stored codes and a filter's masks once", "[emulator]") {
  SegmentRows rows(keep_in_memory);
  EncodedRows encoded = sample_rows({.segments = {}}, 3000, tc::Random(1));
  encoded.dense_parts = {{"topics", 10}};
  rows.scored.add(encoded);
  for (std::size_t r = 0; r < 3000; ++r)
    rows.add(
        {.id = std::to_string(r), .text = "text", .tags = std::vector<std::string>(r % 2, "odd")});
  ThreadPool caller(1);
  const IndexPart part = std::move(rows).finish(caller);
  const Snapshot index(tc::Cuda(), IndexContents{{{part}}});
  // Every opening finds the codes where the file has them.
  const std::uint8_t* stored = part.segment->scored_rows().screens.fine.codes.data;
  CHECK(stored != nullptr);
  CHECK(index.scope({})[0].segment->screens.fine.codes.data == stored);

  const std::array queries{sample_query({.segments = {}}, 0)};
  const auto bytes_sent = [&](const RowFilter& filter) {
    const emulator::Scope scope;
    CHECK(index.search({index.scope(filter), queries, 5})[0].size() == 5);
    return emulator::counts.uploaded_bytes;
  };
  const std::size_t cold = bytes_sent({});
  const std::size_t warm = bytes_sent({});
  CHECK(warm < cold / 10);
  CHECK(bytes_sent({.tags = {"odd"}}) == warm + 8 * RowMask(3000).words.size());
  CHECK(bytes_sent({.tags = {"odd"}}) == warm);
}

TEST_CASE("a step of a reply sends nothing to the host", "[emulator]") {
  const tc::Cuda device;
  const emulator::Scope scope;
  const SearchPlan greedy = reply_plans().front();
  CHECK(run_reply_search(device, 1100, greedy).size() == 2);
  // The prior's mean and variance before the first step, and the words after the last.
  CHECK(emulator::counts.downloaded_bytes ==
        2 * 3 * sizeof(float) + 2 * ((greedy.longest + 1) * sizeof(Link) + sizeof(Ending)));
}

TEST_CASE("a flood of tied rows takes few attempts", "[emulator]") {
  // The first round sees none of them, and the next sees them all at once.
  ScoreInputs in({.segments = {2048}, .queries = 0});
  EncodedRows flood = sample_rows({.segments = {}, .copies = 1}, 100'000, tc::Random(1));
  for (TermVector& terms : flood.terms) terms = {{77'777, 1}};
  RowsBuilder builder;
  builder.add(flood);
  ThreadPool caller(1);
  in.segments.push_back({searchable(caller, std::move(builder).finish())});
  in.queries = {{flood.terms[0]}};
  const auto waits = [&](ScoreRung rung, Order order) {
    const emulator::Scope scope({.order = order});
    CHECK(score_search_is_exact(tc::Cuda(1, {.score = rung}), in));
    return emulator::counts.synchronizations - 1;  // the device waits as it goes
  };
  waits(ScoreRung::best, Order::forward);  // this one waits for the upload too
  for (const Order order : {Order::forward, Order::reverse, Order::random}) {
    in.k = 10;
    CHECK(waits(ScoreRung::best, order) == 1);
    CHECK(waits(ScoreRung::scan, order) <= 6);
    in.k = most_hits;
    CHECK(waits(ScoreRung::best, order) <= 6);
  }
}

TEST_CASE("a warm step is one graph launch, with no allocation and no wait", "[emulator]") {
  const tc::Cuda device;
  const auto corpus = case_bags<float>({50, 41});
  tc::TopicNetwork network(device, {.words = 41, .hidden = 8, .topics = 4});
  tc::TopicObjective objective(network, corpus, corpus, 16);
  tc::Trainer trainer(device, objective, {.epochs = 3});
  for (int step = 0; step < 2; ++step) trainer.step();
  const emulator::Scope scope;
  for (int step = 0; step < 5; ++step) trainer.step();
  CHECK(emulator::counts.graph_launches == 5);
  CHECK(emulator::counts.launches + emulator::counts.allocations +
            emulator::counts.synchronizations + emulator::counts.device_waits ==
        0);
  CHECK(std::isfinite(trainer.epoch_so_far().loss));
}
