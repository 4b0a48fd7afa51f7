#pragma once

// Ties a checkpoint to its text and options, so that it never resumes on others.

#include <iomanip>
#include <span>
#include <string>
#include <type_traits>

#include "topiccomment/models/train_options.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

class RunDescription {
 public:
  /// Only what differs from the default is named, so an option added later changes no old run.
  template <std::equality_comparable T>
  void add(const char* name, const T& value, const T& usual = T{}) {
    if (value != usual) text += join(' ', name, '=', written(value));
  }

  std::string text;

 private:
  template <Printable T>
  static std::string written(const T& value) {
    return join(std::setprecision(15), value);
  }
  template <class E>
  requires std::is_enum_v<E>
  static std::string written(const E& value) { return join(static_cast<int>(value)); }
  template <std::copyable T>
  static std::string written(const std::vector<T>& values) {
    std::string all;
    for (const T& value : values) all += written(value) + '\n';
    return join('#', term_key(all));
  }
  template <std::copyable T>
  static std::string written(const std::optional<T>& value) {
    return written(*value);
  }
};

inline void describe_reply_options(RunDescription& run, const ReplyTrainOptions& options) {
  const ReplyTrainOptions usual;
  run.add("layers", options.layers);
  run.add("latent", options.latent);
  run.add("prior", options.prior, usual.prior);
  run.add("kl_annealing", options.kl_annealing);
  run.add("kl_floor", options.kl_floor);
  run.add("topic_scale", options.topic_scale);
  run.add("stop_count", options.stop_count);
  run.add("l2_weight", options.l2_weight);
  run.add("angular_weight", options.angular_weight);
  run.add("bag_weight", options.bag_weight);
  run.add("blind_share", options.blind_share);
  run.add("clip_norm", options.clip_norm, usual.clip_norm);
  run.add("validation_share", options.validation_share, usual.validation_share);
  run.add("patience", options.patience, usual.patience);
  run.add("max_length", options.max_length, usual.max_length);
  run.add("number_placeholder", options.number_placeholder);
  run.add("roman_only", options.roman_only);
}

/// `start` stands for the weights that training starts from, and is 0 for random ones.
inline std::string describe_run(std::span<const Article> articles,
                                std::span<const Comment> comments, const TrainOptions& options,
                                std::uint64_t start) {
  std::uint64_t sum = 0;
  const auto mix = [&](const std::string& text) {
    sum = (sum ^ term_key(text)) * 0x100000001b3ULL;
  };
  const Team& team = options.team;
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    for (const Article& article : articles.first(rank == team.rank() ? articles.size() : 0)) {
      for (const std::string* part : {&article.id, &article.title, &article.body}) mix(*part);
    }
    sum = gather<std::uint64_t>(team, {&sum, 1})[rank];
  }
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    for (const Comment& comment : comments.first(rank == team.rank() ? comments.size() : 0)) {
      for (const std::string* part : {&comment.article_id, &comment.text}) mix(*part);
    }
    sum = gather<std::uint64_t>(team, {&sum, 1})[rank];
  }
  RunDescription run{join("articles=", total_over(team, articles.size()),
                          " comments=", total_over(team, comments.size()), " text=#", sum)};
  const TrainOptions usual;
  run.add("start", start);
  run.add("model", options.model, usual.model);
  run.add("preset", options.preset, usual.preset);
  run.add("topics", options.topics);
  run.add("hidden", options.hidden);
  run.add("epochs", options.epochs);
  run.add("batch_size", options.batch_size);
  run.add("learning_rate", options.learning_rate);
  run.add("kl_weight", options.kl_weight);
  run.add("dropout", options.dropout);
  run.add("hub_penalty", options.hub_penalty);
  run.add("topic_weight", options.topic_weight);
  run.add("alpha", options.alpha);
  run.add("encoder", options.encoder);
  run.add("sampled_softmax", options.sampled_softmax);
  run.add("lambda", options.lambda);
  run.add("pair_share", options.pair_share, usual.pair_share);
  run.add("tokenizer", options.tokenizer, usual.tokenizer);
  run.add("stemmer", options.stemmer);
  run.add("stop_words", options.stop_words);
  run.add("max_terms", options.max_terms);
  run.add("min_documents", options.min_documents);
  run.add("max_document_share", options.max_document_share);
  run.add("seed", options.seed);
  describe_reply_options(run, options.reply);
  return run.text;
}

/// `callbacks`, with each checkpoint marked as this run's. Throws InputError if the one to resume
/// is another's, and ArgumentError if a team's ranks differ in what they were asked.
inline Callbacks for_run(Callbacks callbacks, std::span<const Article> articles,
                         std::span<const Comment> comments, const TrainOptions& options,
                         std::uint64_t start = 0) {
  const Checkpoint* resume = options.checkpoints.resume;
  if (resume == nullptr && !callbacks.on_checkpoint && options.team.alone()) return callbacks;
  const std::string run = describe_run(articles, comments, options, start);
  const std::vector<std::string> asked =
      gather_messages(options.team, join(run, " from step ", resume != nullptr ? resume->step : 0));
  for (std::size_t rank = 1; rank < asked.size(); ++rank) {
    require(asked[rank] == asked[0], "rank ", rank, " would train '", asked[rank],
            "', but rank 0 '", asked[0], "'");
  }
  if (resume != nullptr) {
    require<InputError>(resume->run == run, "the checkpoint is of other text or options: it has '",
                        resume->run, "', and this call '", run, "'");
  }
  if (callbacks.on_checkpoint) {
    callbacks.on_checkpoint = [run, keep = callbacks.on_checkpoint](Checkpoint checkpoint) {
      checkpoint.run = run;
      keep(std::move(checkpoint));
    };
  }
  return callbacks;
}

}  // namespace topiccomment::detail
