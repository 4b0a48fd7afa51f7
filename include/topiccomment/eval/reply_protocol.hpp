#pragma once

#include <cmath>
#include <numeric>

#include "topiccomment/eval/figures.hpp"
#include "topiccomment/eval/reply_metrics.hpp"
#include "topiccomment/eval/test_set.hpp"
#include "topiccomment/models/reply/reply_model.hpp"

namespace topiccomment::detail {

/// Table 1 of Wen and Luong (2018): how well a model predicts the test responses, and how varied
/// its own five replies to each prompt are.
class ReplyProtocol {
 public:
  /// `test` must outlive this.
  ReplyProtocol(const TestSet& test, const EvaluateOptions& options, Random random)
      : test_(test), options_(options), random_(random) {}

  /// A uniform guess.
  template <FloatDevice D>
  Figures chance(const ReplyModel<D>& model) const {
    const auto words = static_cast<double>(model.reader().words.size());
    return {test_.articles.size(), {{"perplexity", exactly(words)}}};
  }

  template <FloatDevice D>
  Figures measure(const ReplyModel<D>& model, const Callbacks& callbacks) const {
    ThreadPool& threads = model.device().host_threads();
    const std::vector<Utterance> prompts = model.reader().prompts(threads, test_.articles);
    const std::vector<Utterance> comments = model.reader().words.read(threads, test_.comments);
    std::vector<const Utterance*> asked;
    std::vector<const Utterance*> answers;
    for (std::size_t a = 0; a < prompts.size(); ++a) {
      for (const std::size_t c : test_.own[a]) {
        asked.push_back(&prompts[a]);
        answers.push_back(&comments[c]);
      }
    }
    Figures figures{prompts.size()};
    const ReplyNetwork<D>& network = model.network();
    const auto words = word_likelihoods(network, {asked, answers});
    add_perplexity(words, figures, callbacks);
    add_bounds(response_bounds(network, {asked, answers}), figures);

    const auto vary = [&](Gate gate, const char* suffix) {
      const auto write = model.writer({.decoding = options_.decoding,
                                       .gate = gate,
                                       .keep_duplicates = true,
                                       .seed = options_.seed,
                                       .candidates = 0});
      std::vector<Replies> all;
      in_chunks("writing replies", prompts.size(), callbacks,
                [&](std::size_t first, std::size_t count) {
                  for (Replies& replies : write(std::span(prompts).subspan(first, count))) {
                    if (!replies.replies.empty()) all.push_back(std::move(replies));
                  }
                });
      add_variety(all, suffix, figures);
    };
    vary(Gate::sample, "");
    if (!network.topics()) return figures;
    vary(Gate::threshold, "_thresholded");
    add_gates(network.settings(), answers, words, figures);
    return figures;
  }

 private:
  using Likelihoods = std::vector<std::vector<WordLikelihood>>;

  void add_perplexity(const Likelihoods& responses, Figures& figures,
                      const Callbacks& callbacks) const {
    std::vector<double> losses;
    std::vector<double> lengths;
    for (const auto& words : responses) {
      losses.push_back(total_loss(words));
      lengths.push_back(static_cast<double>(words.size()));
    }
    if (const auto estimate = perplexity_of(losses, lengths, random_, callbacks))
      figures.list.push_back({"perplexity", *estimate});
  }

  void add_bounds(std::span<const ResponseBound> bounds, Figures& figures) const {
    Means means({"bound", "kl"});
    for (const ResponseBound& bound : bounds) means.add({bound.words + bound.kl, bound.kl});
    for (Figure& figure : means.figures(random_).list) figures.list.push_back(std::move(figure));
  }

  void add_variety(std::span<const Replies> all, const std::string& suffix,
                   Figures& figures) const {
    if (all.empty()) return;
    std::vector<double> distinct;
    for (const Replies& replies : all)
      distinct.push_back(uniqueness({&replies, 1}) * static_cast<double>(replies.replies.size()));
    figures.list.push_back({"unique" + suffix, exactly(uniqueness(all))});
    figures.list.push_back({"distinct" + suffix, bootstrap_mean(distinct, random_)});
    if (suffix.empty()) figures.list.push_back({"zipf", exactly(zipf_coefficient(all))});
  }

  /// The gate's mean value at the test responses' topic words, and at their stop words.
  static void add_gates(const ReplySettings& settings, Utterances responses,
                        const Likelihoods& likelihoods, Figures& figures) {
    for (const bool topical : {true, false}) {
      double sum = 0;
      double count = 0;
      for (std::size_t r = 0; r < responses.size(); ++r) {
        for (std::size_t i = 0; i < likelihoods[r].size(); ++i) {
          if (settings.is_topic_word(responses[r]->words[i]) != topical) continue;
          sum += likelihoods[r][i].gate;
          ++count;
        }
      }
      if (count > 0)
        figures.list.push_back({topical ? "gate_topic" : "gate_stop", exactly(sum / count)});
    }
  }

  const TestSet& test_;
  const EvaluateOptions& options_;
  Random random_;
};

}  // namespace topiccomment::detail
