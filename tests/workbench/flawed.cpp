// Variants with one flaw each. Most run Eigen's peer, which is right, and then spoil its result.

#include <cstdlib>
#include <limits>
#include <numeric>

#include "variant.hpp"

namespace {

template <bench::Task T, void (*Spoil)(const T&)>
bench::Call spoiled(const T& task, bench::Threads& /*threads*/, bench::Arrays& scratch) {
  static bench::Device device(1);
  const auto peer = std::ranges::find_if(bench::registry().cpu, [](const auto& one) {
    return one.role == bench::Role::peer && one.kernel == bench::kernel_id<T>;
  });
  return [task, right = peer->prepare(task, device, scratch)] {
    right();
    Spoil(task);
  };
}

float& last(bench::Output output) { return output[output.size() - 1]; }

void nothing(const bench::TopK& /*task*/) {}
void not_a_number(const bench::SparseProduct& task) {
  last(task.result) = std::numeric_limits<float>::quiet_NaN();
}
void overrun(const bench::SparseProduct& task) { task.result[task.result.size()] = 0; }
void only_wide(const bench::SparseProduct& task) {
  bench::require<bench::Declined>(task.dense.cols % 8 == 0, "needs a multiple of 8 columns");
}
void tail(const bench::SparseGradient& task) {
  if (task.result.cols % 8 != 0) last(task.result) = 0;
}
void last_tie(const bench::TopK& task) {
  for (std::size_t i = 1; i < task.hits.cols; ++i) {
    if (task.hits[i].score == task.hits[i - 1].score) std::swap(task.hits[i], task.hits[i - 1]);
  }
}
/// Each score is true to its row, so only brute force can tell.
void misses(const bench::TopK& task) {
  if (task.hits.cols != 1) return;
  task.hits[0] = {0, std::inner_product(task.pool.data, task.pool.row(1), task.queries.data, 0.0F)};
}
/// As the library does when a kernel's score overflows.
void refusal(const bench::TopK& /*task*/) { throw topiccomment::InputError("a score overflowed"); }
void no_bias(const bench::ScoreSearch& task) { task.hits[0].score -= task.bias[task.hits[0].row]; }
void rough_loss(const bench::Softmax& task) { last(task.loss) *= 1.01F; }
void rough_gradient(const bench::Softmax& task) { last(task.weight_gradient) *= 1.01F; }
void rough_hidden(const bench::LstmStep& task) { last(task.next_hidden) += 0.001F; }
void crash(const bench::LstmStep& /*task*/, bench::Threads& /*threads*/) { std::abort(); }

const bench::Variant variants[] = {{"unspoiled", spoiled<bench::TopK, nothing>},
                                   {"only-wide", spoiled<bench::SparseProduct, only_wide>},
                                   {"nan", spoiled<bench::SparseProduct, not_a_number>},
                                   {"overrun", spoiled<bench::SparseProduct, overrun>},
                                   {"tail", spoiled<bench::SparseGradient, tail>},
                                   {"last-tie", spoiled<bench::TopK, last_tie>},
                                   {"misses", spoiled<bench::TopK, misses>},
                                   {"refusal", spoiled<bench::TopK, refusal>},
                                   {"no-bias", spoiled<bench::ScoreSearch, no_bias>},
                                   {"rough-loss", spoiled<bench::Softmax, rough_loss>},
                                   {"rough-gradient", spoiled<bench::Softmax, rough_gradient>},
                                   {"rough-hidden", spoiled<bench::LstmStep, rough_hidden>},
                                   {"crash", crash}};

}  // namespace
