#pragma once

// Ties a checkpoint to its text and options, so that it never resumes on others.

#include <iomanip>
#include <string>
#include <type_traits>
#include <vector>

#include "topiccomment/models/train_options.hpp"
#include "topiccomment/models/training_corpus.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment::detail {

template <std::copyable T>
std::string stored_value(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return join(static_cast<int>(value));
  } else if constexpr (Printable<T>) {
    return join(std::setprecision(15), value);
  } else if constexpr (requires { value.has_value(); }) {
    return stored_value(*value);
  } else {
    std::string all;
    for (const auto& item : value) all += stored_value(item) + '\n';
    return join('#', term_key(all));
  }
}

/// " name=value" for each option, or nothing for one that is unset.
inline std::vector<std::string> stored_options(const TrainOptions& options) {
  std::vector<std::string> stored;
  for_each_option(options, [&](const auto& value, const OptionInfo& info, const auto&...) {
    std::string& entry = stored.emplace_back();
    if constexpr (requires { value.has_value(); }) {
      if (!value) return;
    }
    entry = join(' ', info.keyword(), '=', stored_value(value));
  });
  return stored;
}

/// `start` stands for the weights that training starts from, and is 0 for random ones. Only what
/// differs from the default is named, so an option added later changes no old run.
inline std::string describe_run(const TrainingCorpus& corpus, TrainOptions options,
                                std::uint64_t start) {
  // Its default depends on the model, so a run is named by what it does.
  options.sampled_softmax = samples_softmax(options) ? std::optional(true) : std::nullopt;
  std::string run = corpus.describe();
  if (start != 0) run += join(" start=", start);
  const std::vector<std::string> given = stored_options(options);
  const std::vector<std::string> usual = stored_options({});
  for (std::size_t i = 0; i < given.size(); ++i) run += given[i] == usual[i] ? "" : given[i];
  if (options.word_rules != WordRules::first)
    run += " word_rules=" + stored_value(options.word_rules);
  return run;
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
