#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/eval/candidate_protocol.hpp"
#include "topiccomment/eval/generative_protocol.hpp"
#include "topiccomment/eval/pool_protocol.hpp"
#include "topiccomment/eval/reply_protocol.hpp"
#include "topiccomment/eval/topic_protocol.hpp"
#include "topiccomment/models/train_model.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// Runs protocols on several models, and keeps the rows. Those that reply are numbered last.
template <FloatDevice D>
class Evaluation {
 public:
  Evaluation(std::span<const Model<D>> models, std::span<const ReplyModel<D>> writers,
             const Corpus& test, const Corpus& training, const EvaluateOptions& options,
             const Callbacks& callbacks)
      : models_(models),
        writers_(writers),
        test_corpus_(test),
        training_corpus_(training),
        options_(options),
        callbacks_(callbacks),
        test_(test, callbacks),
        training_(passages_of(training.comments)),
        random_(stream(options.seed, Stream::evaluation)) {}

  std::vector<EvaluationRow> run() {
    require(std::ranges::count(options_.protocols, Protocol::linked) == 0,
            "the linked protocol needs an index; call evaluate_linked");
    const bool pool = runs(Protocol::pool);
    const bool unshared = runs(Protocol::unshared);
    const bool candidates = runs(Protocol::candidates);
    const bool generative = runs(Protocol::generative);
    const bool topics = runs(Protocol::topics);
    const bool replies = runs(Protocol::replies);
    require<InputError>(pool || unshared || candidates || generative || topics || replies,
                        "there is nothing to measure: ", lack(Protocol::candidates));
    std::size_t unscored = 0;
    for (std::size_t m = 0; m < models_.size(); ++m) unscored += scorers(m).empty();
    require(unscored < models_.size() + writers_.size(),
            "no model offers the scorers asked for: tfidf and bm25 have only the lexical one");
    if (unscored > 0)
      warn(callbacks_, unscored,
           " models are left out, since they offer none of the scorers asked for");
    if (pool || unshared) run_pool(pool, unshared);
    if (candidates) run_candidates();
    if (generative) run_generative();
    if (topics) run_topics();
    if (replies) run_replies();
    std::ranges::stable_sort(rows_, {}, &EvaluationRow::protocol);
    return std::move(rows_);
  }

 private:
  /// What a protocol needs and does not have, or "".
  Diagnostic lack(Protocol protocol) const {
    if (test_corpus_.articles.empty() && test_corpus_.comments.empty())
      return "the test set is empty";
    if (protocol == Protocol::topics)
      return std::ranges::none_of(models_, &Model<D>::topics)
                 ? "no model has topics, or only one that replies"
                 : "";
    if (protocol == Protocol::replies && writers_.empty()) return "no model writes replies";
    if ((protocol == Protocol::pool || protocol == Protocol::unshared) && models_.empty())
      return "a model that writes replies cannot search a pool";
    if (test_.articles.empty())
      return R"(no test article has comments: put them in its "comments", or give each an "article_id")";
    const bool needs_training =
        protocol == Protocol::candidates || protocol == Protocol::generative;
    if (!needs_training || !training_.empty()) return "";
    return compose("the candidates and generative protocols need training comments (",
                   Option{"evaluate's training"}, ")");
  }

  bool runs(Protocol protocol) const {
    if (options_.protocols.empty()) return lack(protocol).empty();
    if (std::ranges::count(options_.protocols, protocol) == 0) return false;
    require<InputError>(lack(protocol).empty(), lack(protocol));
    return true;
  }

  std::vector<Scorer> scorers(std::size_t model) const {
    return chosen_scorers(models_[model].scorers(), options_);
  }

  const D& device() const {
    return models_.empty() ? writers_.front().device() : models_.front().device();
  }

  /// The first model's.
  TokenizerSettings tokenizer() const {
    if (!models_.empty()) return models_.front().vocabulary().tokenizer();
    const PieceSettings& pieces = writers_.front().reader().words.settings();
    return {.kind = pieces.kind, .rules = pieces.rules};
  }

  Model<D> tf_idf(const Corpus& corpus, Preset preset) const {
    const auto [kind, stemmer, rules] = tokenizer();
    TrainOptions options{
        .model = ModelKind::tfidf, .preset = preset, .tokenizer = kind, .word_rules = rules};
    if (preset == Preset::tuned && !stemmer.empty()) options.stemmer = stemmer;
    return train_model(device(), corpus.articles, corpus.comments, options, callbacks_);
  }

  void add(Protocol protocol, Figures figures, std::optional<std::size_t> model = {},
           std::optional<Scorer> scorer = {}) {
    if (figures.items > 0)
      rows_.push_back({protocol, model, scorer, figures.items, std::move(figures.list)});
  }

  /// Calls `take` with the protocol's results for chance, then for each model and scorer.
  template <std::move_constructible Measurer, std::copy_constructible Take>
  void for_each_system(const Measurer& protocol, const Take& take) const {
    take(protocol.chance(), std::nullopt, std::nullopt);
    for (std::size_t m = 0; m < models_.size(); ++m) {
      const std::vector<Scorer> chosen = scorers(m);
      if (chosen.empty()) continue;
      const auto results = protocol.measure(models_[m].parts(), chosen, callbacks_);
      for (std::size_t s = 0; s < chosen.size(); ++s) take(results[s], m, chosen[s]);
    }
  }

  template <std::move_constructible Measurer>
  void run_each(Protocol name, const Measurer& protocol) {
    for_each_system(protocol, [&](const Figures& figures, auto model, auto scorer) {
      add(name, figures, model, scorer);
    });
  }

  void run_pool(bool whole, bool unshared) {
    const PoolProtocol protocol(test_, tf_idf(test_corpus_, Preset::tuned).parts(), random_);
    for_each_system(protocol, [&](const PoolProtocol::Results& results, auto model, auto scorer) {
      if (whole) add(Protocol::pool, results.whole, model, scorer);
      if (unshared) add(Protocol::unshared, results.unshared, model, scorer);
    });
    if (unshared && std::ranges::count(rows_, Protocol::unshared, &EvaluationRow::protocol) == 0)
      warn(callbacks_,
           "every comment shares a word with its article, so there are no unshared figures");
  }

  void run_candidates() {
    const CandidateProtocol protocol(
        test_, training_, tf_idf(training_corpus_, Preset::paper).parts(), random_, callbacks_);
    run_each(Protocol::candidates, protocol);
    for (std::size_t w = 0; w < writers_.size(); ++w) {
      for (const bool plain : {true, false}) {
        const auto score = [&, &writer = writers_[w]](Passage article,
                                                      std::span<const Passage> texts) {
          return response_scores(writer, writer.reader().prompt(device().host_threads(), article),
                                 texts, plain);
        };
        add(Protocol::candidates, protocol.measure(score, callbacks_), models_.size() + w);
        rows_.back().by_mutual_information = !plain;
      }
    }
  }

  void run_generative() {
    if (test_.articles.size() == 1)
      warn(callbacks_,
           "CIDEr weighs words by their rarity among articles, so with one article it is 0");
    TokenizerSettings words = tokenizer();
    words.stemmer = words.kind == TokenizerKind::unicode ? "english" : "";
    const GenerativeProtocol protocol(test_, training_, words, random_);
    run_each(Protocol::generative, protocol);
    for (std::size_t w = 0; w < writers_.size(); ++w) {
      const auto write = writers_[w].writer(
          {.count = 1, .decoding = options_.decoding, .seed = options_.seed, .candidates = 0});
      const std::vector<Replies> written =
          write(writers_[w].reader().prompts(device().host_threads(), test_.articles));
      std::vector<std::string_view> outputs;
      for (const Replies& one : written)
        outputs.push_back(one.replies.empty() ? std::string_view() : one.replies.front().text);
      add(Protocol::generative, protocol.judge(outputs), models_.size() + w);
    }
  }

  void run_replies() {
    const ReplyProtocol protocol(test_, options_, random_);
    add(Protocol::replies, protocol.chance(writers_.front()));
    for (std::size_t w = 0; w < writers_.size(); ++w)
      add(Protocol::replies, protocol.measure(writers_[w], callbacks_), models_.size() + w);
  }

  void run_topics() {
    std::vector<Passage> documents = passages_of(test_corpus_.articles);
    documents.insert(documents.end(), test_.comments.begin(), test_.comments.end());
    const TopicProtocol protocol(documents, random_);
    add(Protocol::topics, protocol.chance(*std::ranges::find_if(models_, &Model<D>::topics)));
    for (std::size_t m = 0; m < models_.size(); ++m) {
      if (models_[m].topics() > 0)
        add(Protocol::topics, protocol.measure(models_[m], callbacks_), m);
    }
  }

  std::span<const Model<D>> models_;
  std::span<const ReplyModel<D>> writers_;
  const Corpus& test_corpus_;
  const Corpus& training_corpus_;
  const EvaluateOptions& options_;
  const Callbacks& callbacks_;
  TestSet test_;
  std::vector<Passage> training_;
  Random random_;
  std::vector<EvaluationRow> rows_;
};

}  // namespace topiccomment::detail
