#pragma once

// Compares a device with the CPU in double, on the shared lists of cases.

#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/eval/selftest/reply_cases.hpp"
#include "topiccomment/eval/selftest/score_cases.hpp"
#include "topiccomment/eval/selftest/search_cases.hpp"
#include "topiccomment/models/reply/reply_objective.hpp"
#include "topiccomment/models/topic_objective.hpp"
#include "topiccomment/models/trainer.hpp"

namespace topiccomment {

/// How far a device is from the reference in one check.
struct CheckResult {
  std::string name;
  double error;
  double tolerance;

  bool passed() const { return error <= tolerance; }
};

namespace detail {

/// The worst relative error of one operation's output and gradients, over all sizes.
template <Device D>
CheckResult check_operation(const D& device, const char* name) {
  double worst = 0;
  for (const CaseSizes sizes : case_sizes) {
    worst = std::max(worst, relative_error(run_operation(device, name, sizes),
                                           run_operation(Cpu<double>(), name, sizes)));
  }
  return {name, worst, 1e-4};
}

/// The error is the number of cases whose hits differ at all from brute force.
template <Device D>
CheckResult check_vector_search(const D& device, const char* name) {
  double wrong = 0;
  for (const SearchCase& test : search_cases()) wrong += search_is_exact(device, test) ? 0 : 1;
  return {name, wrong, 0};
}

/// The same, by vectors and by the score.
template <Device D>
CheckResult check_search(const D& device) {
  CheckResult result = check_vector_search(device, "search");
  for (const ScoreCase& test : score_cases())
    result.error += score_search_is_exact(device, ScoreInputs(test)) ? 0 : 1;
  return result;
}

/// The error is the number of cases whose replies are not the CPU's. A GPU gives the three
/// vocabularies a warp, a small block and a full one.
template <FloatDevice D>
CheckResult check_word_choice(const D& device) {
  double wrong = 0;
  for (const SearchPlan& plan : reply_plans()) {
    for (const std::size_t words : {7U, 256U, 1100U})
      wrong += replies_as_the_cpu(device, words, plan) ? 0 : 1;
  }
  return {"choice of words", wrong, 0};
}

template <FloatDevice D>
CheckResult check_reply_scores(const D& device) {
  return {"scores of replies",
          relative_error(run_reply_scores(device), run_reply_scores(Cpu<float>())), 2e-3};
}

/// The running loss and KL after each of twenty steps, then every weight, then a batch's vectors.
template <Device D>
std::vector<Numbers> run_training(const D& device, ModelKind kind) {
  const auto corpus = case_bags<Scalar<D>>({50, 41});
  TopicNetwork<D> network(device, {kind, corpus.cols(), 12, 5, {0.5, 1, 1, 2, 3}, 0.2}, 3);
  TopicObjective<D> objective(network, corpus, corpus, 16);
  Trainer trainer(device, objective,
                  {.epochs = 5,
                   .learning_rate = {0.01, 0.001},
                   .kl_weight = Ramp::annealing(1, 0.5),
                   .seed = 3});
  std::vector<Numbers> results(2);
  for (int step = 0; step < 20; ++step) {
    trainer.step();
    const EpochReport report = trainer.epoch_so_far();
    results[0].push_back(report.loss);
    results[1].push_back(report.kl);
  }
  for (const auto& parameter : network.parameters())
    results.push_back(numbers(device, parameter->value()));

  SparseBatch<D> batch(device, corpus, 3);
  batch.load(std::vector<std::size_t>{0, 1, 2});
  Tape<D> tape(device, Mode::inference);
  results.push_back(
      numbers(device, network.vectors(tape, batch.view(), Representation::posterior_mean).value));
  return results;
}

template <Device D>
CheckResult check_training(const D& device, ModelKind kind) {
  return {kind == ModelKind::nvtm ? "20 steps of nvtm" : "20 steps of prodlda",
          relative_error(run_training(device, kind), run_training(Cpu<double>(), kind)), 5e-4};
}

/// Every weight of a two-layer LTCM with attention, after eight clipped steps.
template <Device D>
std::vector<Numbers> run_reply_training(const D& device) {
  constexpr std::size_t words = 23;
  std::vector<Utterance> utterances;
  for (const std::uint32_t length : case_lengths(25))
    utterances.push_back({case_ids(length + 1, words - utterances.size())});
  std::vector<const Utterance*> all;
  for (const Utterance& utterance : utterances) all.push_back(&utterance);
  ReplyNetwork<D> network(device, {.encoder = EncoderKind::attention,
                                   .words = words,
                                   .hidden = 12,
                                   .layers = 2,
                                   .latent = 3,
                                   .topics = 4,
                                   .stop_words = 8,
                                   .topic_scale = 5,
                                   .dropout = 0.2,
                                   .prompt_bag = true});
  ReplyObjective<D> objective(
      network, {std::span(all).first(12), std::span(all).last(12)}, {}, 3,
      {.l2 = 0.1, .angular = 0.1, .bags = 0.5, .prompt_dropout = 0.2, .sampled_softmax = true});
  // A larger epsilon, or Adam would turn the rounding noise of a tiny gradient into a full step.
  Trainer(device, objective,
          {.epochs = 2,
           .learning_rate = Ramp::constant(0.01),
           .kl_floor = 0.1,
           .adam = {.epsilon = 1e-3, .clip_norm = 2}})
      .run();
  std::vector<Numbers> results;
  for (const auto& parameter : network.parameters())
    results.push_back(numbers(device, parameter->value()));
  return results;
}

template <Device D>
CheckResult check_reply_training(const D& device) {
  return {"8 steps of ltcm",
          relative_error(run_reply_training(device), run_reply_training(Cpu<double>())), 5e-4};
}

}  // namespace detail

/// Runs every check of a device, and hands each result to `take`.
template <Device D, std::invocable<CheckResult> Take>
void self_test(const D& device, const Take& take) {
  for (const char* name : detail::operation_names) take(detail::check_operation(device, name));
  take(detail::check_search(device));
  for (const ModelKind kind : {ModelKind::nvtm, ModelKind::prodlda})
    take(detail::check_training(device, kind));
  take(detail::check_reply_training(device));
  if constexpr (std::same_as<D, Cuda>) {
    take(detail::check_word_choice(device));
    take(detail::check_reply_scores(device));
    // Nothing above reaches this rung, since a device never picks it by itself.
    if (const CudaTuning mma{.search = SearchRung::mma}; device.supports(mma))
      take(detail::check_vector_search(device.with_tuning(mma), "search on the mma rung"));
  }
}

}  // namespace topiccomment
