// Every rung of the CUDA ladders, cuSPARSE, and a training step. Each result is checked before it
// is timed. It needs no corpus: it makes bags of words, and leaves them in FOLDER for the peers.

#include <cuda_runtime.h>

#include <future>
#include <map>
#include <memory>
#include <numeric>
#include <thread>

#include "bags.hpp"
#include "cusparse_peer.hpp"
#include "support.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/eval/selftest/self_test.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace {

using tc::ScoreRung;
using tc::SearchRung;
using tc::SparseRung;

/// So many calls are timed at a time, so that one wait is shared between them.
constexpr int calls = 32;

const std::size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);

/// Google Benchmark exits with 0 whatever it skipped, so wrong results are counted here.
int wrong_results = 0;

void report_wrong(benchmark::State& state, const char* cause) {
  ++wrong_results;
  state.SkipWithError(cause);
}

/// Words drawn with a chance that falls as 1 / rank, the commonest hundred aside as stop words are.
void add_zipf_row(tc::SparseMatrix<float>& bags, std::size_t typical_length) {
  const tc::Random random = tc::Random(typical_length).at(bags.rows());
  const float length = static_cast<float>(typical_length) * std::exp(random.normal() / 2);
  tc::detail::TokenizedText text;
  for (std::size_t i = 0; i <= static_cast<std::size_t>(length); ++i) {
    const double rank = 100 * std::pow(paper_words / 100.0, random.at(i).uniform());
    text.tokens.push_back({0, static_cast<std::uint32_t>(rank) - 100});
  }
  bags.add_rows(tc::detail::count_words(std::span(&text, 1), bags.cols()));
}

tc::Matrix<float> isotropic(std::size_t rows, std::uint64_t seed) {
  tc::Matrix<float> vectors(rows, paper_topics);
  tc::detail::ThreadPool(cores).for_tiles(rows, 4096, [&](tc::detail::Tile tile) {
    for (std::size_t r = tile.begin; r < tile.end; ++r) {
      float* row = &vectors(r, 0);
      for (std::size_t c = 0; c < paper_topics; ++c) row[c] = tc::Random(seed).at(r).at(c).normal();
      const float length = std::sqrt(tc::detail::exact_dot(row, row, paper_topics));
      for (std::size_t c = 0; c < paper_topics; ++c) row[c] /= length;
    }
  });
  return vectors;
}

/// From queries on the host to hits on the host.
void add_search(const tc::Matrix<float>& pool, const tc::Matrix<float>& queries) {
  const auto expected = tc::VectorIndex(tc::Cpu<float>(cores), pool.view()).search(queries.view());
  for (const auto& rung : {std::pair{"scan", SearchRung::scan},
                           {"screened", SearchRung::screened},
                           {"tensor", SearchRung::tensor},
                           {"best", SearchRung::best}}) {
    const auto index = std::make_shared<tc::VectorIndex<tc::Cuda>>(
        tc::Cuda(cores, {.search = rung.second}), pool.view());
    auto* timed = add(std::string("search/") + rung.first, [=, &queries](benchmark::State& state) {
      const auto batch = queries.view().slice(0, static_cast<std::size_t>(state.range()));
      const auto hits = index->search(batch);
      if (!std::equal(hits.begin(), hits.end(), expected.begin()))
        return report_wrong(state, "the hits differ from the CPU's");
      for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(index->search(batch));
      state.SetBytesProcessed(state.iterations() *
                              static_cast<std::int64_t>(index->shape().rows * paper_topics));
    });
    timed->Arg(1)->Arg(16);
    if (rung.second != SearchRung::scan) timed->Arg(256)->Arg(1024);  // it would read terabytes
  }
}

/// A million rows in `segments` segments, with a mask and sources, and queries that have every
/// part.
tc::detail::ScoreInputs score_inputs(std::size_t segments) {
  const tc::detail::ScoreCase test{.segments = std::vector(segments, 1'000'000 / segments),
                                   .dimensions = paper_topics,
                                   .queries = 0,
                                   .allowed = 0.99F,
                                   .thread_rows = 27};
  tc::detail::ScoreInputs in(test);
  for (std::size_t q = 0; q < 256; ++q) in.queries.push_back(sample_query(test, 8 * q));
  return in;
}

/// From queries on the host to hits on the host. The pool is made, and sent, by the first rung that
/// runs. The rungs' devices share that copy, since they take turns on one GPU.
void add_score_search(std::size_t segments) {
  const std::shared_future made = std::async(std::launch::deferred, score_inputs, segments);
  const auto add_rung = [&](const std::string& name, const auto& device) {
    return add(tc::detail::join("score/", segments, "/", name), [=](benchmark::State& state) {
      tc::detail::ScoreSearch search = made.get().search();
      search.queries = search.queries.first(static_cast<std::size_t>(state.range()));
      if (device.search_by_score(search) != tc::Cpu<float>(cores).search_by_score(search))
        return report_wrong(state, "the hits differ from the CPU's");
      for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(device.search_by_score(search));
    });
  };
  for (auto* timed : {add_rung("scan", tc::Cuda(cores, {.score = ScoreRung::scan})),
                      add_rung("terms", tc::Cuda(cores, {.score = ScoreRung::terms})),
                      add_rung("coded", tc::Cuda(cores, {.score = ScoreRung::coded})),
                      add_rung("cpu", tc::Cpu<float>(cores))})
    timed->Arg(1)->Arg(16)->Arg(256);
}

/// One batch, with a dense factor and a result for the forward product or for the gradient.
struct SparseProblem {
  SparseProblem(const tc::Cuda& gpu, const tc::SparseMatrix<float>& bags, bool is_forward)
      : device(gpu), batch(gpu, bags, paper_batch), arrays(gpu), forward(is_forward) {
    std::vector<std::size_t> rows(paper_batch);
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    batch.load(rows);
    std::uint32_t touched = 0;
    device.download(std::span(&touched, 1), batch.view().touched.count);
    for (const std::size_t row : rows) entries += bags.row(row).size();
    dense = arrays.add("dense", {forward ? paper_words : paper_batch, paper_hidden}, {.spread = 1})
                .value();
    result =
        arrays.add("result", {forward ? paper_batch : batch.view().touched.capacity, paper_hidden})
            .value();
    live = result.slice(0, forward ? paper_batch : touched);
  }

  void run() const {
    if (forward) return device.run(tc::detail::SparseProduct<float>{batch.view(), dense, result});
    device.run(tc::detail::SparseWeightGradient<float>{batch.view(), dense, result});
  }

  /// Replays `product` from a graph, or launching would take longer than the kernel.
  void time(benchmark::State& state, const std::function<void()>& product,
            const tc::detail::Numbers& expected) const {
    tc::Cuda::Replay replay(device);
    const auto run_calls = [&] {
      replay([&] {
        for (int call = 0; call < calls; ++call) product();
      });
      device.synchronize();
    };
    run_calls();
    run_calls();
    if (!(tc::detail::relative_error(tc::detail::numbers(device, live), expected) < 1e-4)) {
      return report_wrong(state, "the result differs from the CPU's");
    }
    while (state.KeepRunningBatch(calls)) run_calls();
    state.SetBytesProcessed(
        state.iterations() *
        static_cast<std::int64_t>((entries * paper_hidden + live.size()) * sizeof(float)));
  }

  tc::detail::Numbers on_cpu(const tc::SparseMatrix<float>& bags) const {
    const auto factor = to_host(device, dense);
    std::map<std::size_t, tc::detail::Numbers> sums;  // by document, or by word
    for (std::size_t d = 0; d < paper_batch; ++d) {
      for (const auto& entry : bags.row(d)) {
        tc::detail::Numbers& row =
            sums.try_emplace(forward ? d : entry.column, paper_hidden).first->second;
        for (std::size_t c = 0; c < paper_hidden; ++c)
          row[c] += entry.value * factor(forward ? entry.column : d, c);
      }
    }
    tc::detail::Numbers all;
    for (const auto& row : sums) all.insert(all.end(), row.second.begin(), row.second.end());
    return all;
  }

  tc::Cuda device;
  tc::SparseBatch<tc::Cuda> batch;
  tc::Parameters<tc::Cuda> arrays;
  bool forward;
  std::size_t entries = 0;
  tc::MatrixView<float> dense, result, live;
};

void add_sparse(const std::string& name, const tc::SparseMatrix<float>& bags, bool forward) {
  for (const auto& rung : {std::pair{"/plain", SparseRung::plain},
                           {"/warp", SparseRung::warp},
                           {"/split", SparseRung::split},
                           {"/best", SparseRung::best}}) {
    add(name + rung.first, [=, &bags](benchmark::State& state) {
      const SparseProblem problem(tc::Cuda(1, {.sparse = rung.second}), bags, forward);
      problem.time(
          state, [&] { problem.run(); }, problem.on_cpu(bags));
    });
  }
  for (const auto& algorithm : cusparse_algorithms) {
    add(name + "/cusparse_" + algorithm.first, [=, &bags](benchmark::State& state) {
      try {
        const SparseProblem problem(tc::Cuda(), bags, forward);
        const auto view = problem.batch.view();
        const CusparseProduct product(problem.device, algorithm.second,
                                      forward ? view.by_document : view.by_word, problem.entries,
                                      problem.dense, problem.live);
        problem.time(
            state, [&] { product(); }, problem.on_cpu(bags));
      } catch (const tc::DeviceError& error) {
        state.SkipWithError(error.what());  // not every algorithm takes every layout
      }
    });
  }
}

void time_step(benchmark::State& state, const tc::SparseMatrix<float>& corpus) {
  const tc::Cuda device;
  tc::TopicNetwork network(device,
                           {.words = paper_words, .hidden = paper_hidden, .topics = paper_topics});
  tc::TopicObjective objective(network, corpus, corpus, paper_batch);
  tc::Trainer trainer(device, objective, {.learning_rate = tc::Ramp::constant(5e-5)});
  const auto steps = [&] {
    for (int call = 0; call < calls; ++call) trainer.step();
    return trainer.epoch_so_far().loss;
  };
  steps();
  while (state.KeepRunningBatch(calls)) {
    if (!std::isfinite(steps())) return report_wrong(state, "the loss is not finite");
  }
}

void run_all(const Paths& paths) {
  const tc::Cuda device;  // fails at once if there is no GPU
  tc::SparseMatrix<float> articles(paper_words);
  tc::SparseMatrix<float> comments(paper_words);
  tc::SparseMatrix<float> documents(paper_words);
  for (std::size_t d = 0; d < paper_batch; ++d) {
    add_zipf_row(articles, 400);
    add_zipf_row(comments, 25);
  }
  for (std::size_t d = 0; d < 32'000; ++d) add_zipf_row(documents, d % 28 == 0 ? 400 : 25);
  save_bags(documents, 0, documents.rows(), paths[0] + "/documents");

  const auto pool = isotropic(4'500'000, 0);
  const auto queries = isotropic(1024, 1);
  add_search(pool, queries);
  for (const std::size_t segments : {1U, 40U}) add_score_search(segments);
  for (const bool forward : {true, false}) {
    const std::string name = forward ? "sparse/forward" : "sparse/gradient";
    add_sparse(name + "/articles", articles, forward);
    add_sparse(name + "/comments", comments, forward);
  }
  add("step", [&](benchmark::State& state) { time_step(state, documents); });
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // their GPU memory must go before CUDA shuts down
  tc::detail::require<tc::DeviceError>(wrong_results == 0, wrong_results,
                                       " runs gave a wrong result");
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, {"FOLDER"}, run_all); }
