// Lesson 10. The CUDA ladders.
//
// A fast kernel is hard to read, and harder to trust. So each of ours is the top of a ladder: the
// lowest rung is plainly right, and each one above fixes one thing that holds back the one below.
// Keep kernels/sparse_product.cuh and kernels/search.cuh open beside this file. A third
// ladder, kernels/score_search.cuh, searches an index by terms and vectors together.
//
// You need no GPU. tests/emulator compiles those same kernels as C++ and runs each of their threads
// as a fiber. It can show that a rung is right but not that it is fast, so only the build for a
// real card, 10_cuda_ladders_gpu, prints times.

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdio>
#include <topiccomment/cuda/cuda.hpp>
#include <topiccomment/ops/sparse_linear.hpp>
#include <topiccomment/search/vector_index.hpp>
#include <topiccomment/text/sparse_batch.hpp>

#include "claims.hpp"
#include "sample.hpp"

namespace tc = topiccomment;

// A device picks the best rung by itself. Tests, benchmarks and this lesson hold it to one.
using tc::SearchRung;
using tc::SparseRung;

#ifdef EMULATED_GPU
constexpr bool real_gpu = false;
#else
constexpr bool real_gpu = true;
#endif

// A launch returns before its kernel has run, so the clock must wait for the device.
template <tc::Device D, std::invocable Work>
void print_time(const D& device, const Work& work) {
  if constexpr (real_gpu && std::same_as<D, tc::Cuda>) {
    constexpr int repeats = 100;
    device.synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) work();
    device.synchronize();
    const std::chrono::duration<double, std::micro> all = std::chrono::steady_clock::now() - start;
    std::printf("%8.1f microseconds  ", all.count() / repeats);
  }
}

// Lesson 3's layer, y = X W in Eq. 2. It is written once, for any device.
template <tc::FloatDevice D>
tc::Matrix<float> first_layer(const D& device, const course::Sample& sample) {
  tc::Parameters parameters(device);  // the same seed gives every device the same weights
  auto& w =
      parameters.add("w", {sample.counts.cols(), 128}, {.spread = 1}, tc::Learning::row_sparse);
  tc::SparseBatch batch(device, sample.counts, sample.unseen);
  batch.load(course::run_of(sample.unseen, sample.seen));
  tc::Tape tape(device, tc::Mode::inference);
  const auto forward = [&] {
    tape.rewind();
    return tc::sparse_linear(tape, batch.view(), w);
  };
  tc::Matrix<float> y = tc::to_host(device, forward().value);
  print_time(device, forward);
  return y;
}

// The product does one multiply and one add for every four bytes that it reads, so it waits on
// memory, and each rung is a better way to wait.
void sparse_ladder(const course::Sample& sample, course::Claims& claims) {
  const tc::Matrix<float> expected = first_layer(tc::Cpu(), sample);
  const auto climb = [&](SparseRung rung, const char* claim) {
    const tc::Matrix<float> y = first_layer(tc::Cuda(1, {.sparse = rung}), sample);
    // Floats added in another order round differently, so we ask for close, not equal.
    bool close = true;
    for (std::size_t i = 0; i < y.view().size(); ++i) {
      close = close && std::abs(y.view()[i] - expected.view()[i]) < 1e-4F;
    }
    claims.check(close, claim);
  };
  std::printf("Does each rung of the sparse product agree with the CPU?\n");
  // Every thread reads a word's index, waits, reads four bytes of its row, and waits again.
  climb(SparseRung::plain, "plain: a thread for each output");
  // 32 threads fetch 32 indices in one read, and each keeps eight 16-byte loads in flight.
  climb(SparseRung::warp, "warp: a warp for each document");
  // A few long documents cannot fill a card, so each is cut up. The parts meet in shared memory.
  climb(SparseRung::split, "split: 16 warps for each document");
}

// Lesson 7's search. Here we can ask for equal bits: rounded scores only rule rows out, and those
// that remain are scored in one fixed order on every device.
void search_ladder(course::Claims& claims) {
  constexpr std::size_t rows = real_gpu ? 500'000 : 2000;
  constexpr std::size_t asked = 20;
  tc::Matrix<float> vectors(rows + asked, 64);
  for (std::size_t i = 0; i < vectors.view().size(); ++i)
    vectors.view()[i] = tc::Random(i).normal();
  const tc::MatrixView<const float> pool = vectors.view().slice(0, rows);
  const tc::MatrixView<const float> queries = vectors.view().slice(rows, asked);

  const auto expected = tc::VectorIndex(tc::Cpu(), pool).search(queries);
  const auto climb = [&](SearchRung rung, const char* claim) {
    const tc::Cuda gpu(1, {.search = rung});
    const tc::VectorIndex index(gpu, pool);
    const bool same = index.search(queries) == expected;
    print_time(gpu, [&] { index.search(queries); });
    claims.check(same, claim);
  };
  std::printf("\nDoes each rung of search give the CPU's hits, bit for bit?\n");
  // Every query reads the whole pool, in float.
  climb(SearchRung::scan, "scan: a thread for each row and query");
  // A quarter of the bytes, and each read serves 16 queries. Now arithmetic is the limit.
  climb(SearchRung::screened, "screened: int8 codes and the error bound");
  // Rows times queries is a matrix product, which the card has special units for.
  climb(SearchRung::tensor, "tensor: the same on tensor cores");
  // The next bytes load while these are multiplied, and the products never leave their registers.
  // It is written in PTX, the card's assembly language, and needs a card of 2020 or later.
  if (tc::Cuda().supports({.search = SearchRung::mma}))
    climb(SearchRung::mma, "mma: the same with a pipeline");
}

int main(int argc, char** argv) try {
  course::Claims claims;
  sparse_ladder(course::Sample(course::sample_folder(argc, argv)), claims);
  search_ladder(claims);
  if (!real_gpu) std::printf("\nThis GPU was emulated, so there are no times.\n");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: delete the first __syncthreads() of sparse_split_kernel, and build again. On a card a race
// like that can pass for months. The emulator runs each warp as far as it can go before it starts
// the next, so what does the first warp find in shared memory?
