#pragma once

// Ties a checkpoint to its text and options, so that it never resumes on others.

#include <iomanip>
#include <string>
#include <type_traits>

#include "topiccomment/models/train_options.hpp"
#include "topiccomment/models/training_corpus.hpp"
#include "topiccomment/text/vocabulary.hpp"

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
inline std::string describe_run(const TrainingCorpus& corpus, const TrainOptions& options,
                                std::uint64_t start) {
  RunDescription run{corpus.describe()};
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
  run.add("word_rules", options.word_rules, WordRules::first);
  return run.text;
}

/// A checkpoint that names no word rules is of release 0.1.0, and its run goes on with the first.
inline TrainOptions as_resumed(TrainOptions options) {
  const Checkpoint* resume = options.checkpoints.resume;
  if (resume != nullptr && resume->run.find(" word_rules=") == std::string::npos)
    options.word_rules = WordRules::first;
  return options;
}

/// `callbacks`, with each checkpoint marked as this run's. Throws InputError if the one to resume
/// is another's, and ArgumentError if ranks differ in what they were asked.
inline Callbacks for_run(Callbacks callbacks, const TrainingCorpus& corpus,
                         const TrainOptions& options, std::uint64_t start = 0) {
  const Checkpoint* resume = options.checkpoints.resume;
  if (resume == nullptr && !callbacks.on_checkpoint && corpus.documents().spread().is_local())
    return callbacks;
  const std::string run = describe_run(corpus, options, start);
  corpus.require_same_run(join(run, " from step ", resume != nullptr ? resume->step : 0));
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

/// Stands for the words that a network's rows belong to, in order. A double holds it exactly.
class WordsKey {
 public:
  void add(std::string_view word) { key_ = key_ * 31 + term_key(word); }
  void add(const Vocabulary& vocabulary) {
    for (const Term& term : vocabulary.terms()) add(term.stem);
  }
  double value() const { return static_cast<double>(key_ >> 12); }

 private:
  std::uint64_t key_ = 0;
};

/// `callbacks`, with each checkpoint marked with its words. A resumed run chooses its words again,
/// so this throws InputError if they came out otherwise.
inline Callbacks for_words(Callbacks callbacks, const TrainOptions& options,
                           const WordsKey& words) {
  if (const Checkpoint* resume = options.checkpoints.resume) {
    const auto saved = resume->numbers.find("words");
    require<InputError>(
        saved == resume->numbers.end() || saved->second == words.value(),
        "the checkpoint has other words than the same text gives now, so Snowball or "
        "ICU has changed since it was written; train from the start");
  }
  if (callbacks.on_checkpoint) {
    callbacks.on_checkpoint = [words, keep = callbacks.on_checkpoint](Checkpoint checkpoint) {
      checkpoint.numbers["words"] = words.value();
      keep(std::move(checkpoint));
    };
  }
  return callbacks;
}

}  // namespace topiccomment::detail
