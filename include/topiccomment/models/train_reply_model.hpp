#pragma once

#include <algorithm>
#include <vector>

#include "topiccomment/models/discussions.hpp"
#include "topiccomment/models/reply_model.hpp"
#include "topiccomment/models/reply_recipe.hpp"
#include "topiccomment/models/training_run.hpp"
#include "topiccomment/models/vocabulary_recipe.hpp"
#include "topiccomment/text/build_reply_vocabulary.hpp"

namespace topiccomment {
namespace detail {

/// The texts of the pairs to train on. Those of one prompt lie together.
struct PairedTexts {
  std::vector<Passage> prompts;
  std::vector<Passage> responses;
  std::vector<std::size_t> owners;  ///< Each response's prompt.
};

inline PairedTexts choose_pairs(std::span<const Article> articles,
                                std::span<const Comment> comments, const TrainOptions& options,
                                const Callbacks& callbacks) {
  std::size_t skipped = 0;
  const auto usable = [&](const std::string& text) {
    return text.find_first_not_of(ascii_spaces) != std::string::npos &&
           (!options.reply.roman_only || PieceSplitter::is_roman(text));
  };
  PairedTexts texts;
  for (const auto& [article, own] : share_of(find_discussions(articles, comments, callbacks),
                                             options.pair_share, options.seed)) {
    const bool prompt_usable = usable(articles[article].text());
    const std::size_t before = texts.responses.size();
    for (const std::size_t c : own) {
      if (!prompt_usable || !usable(comments[c].text)) continue;
      texts.responses.push_back(passage_of(comments[c]));
      texts.owners.push_back(texts.prompts.size());
    }
    skipped += own.size() - (texts.responses.size() - before);
    if (texts.responses.size() > before) texts.prompts.push_back(passage_of(articles[article]));
  }
  if (skipped > 0) {
    warn(callbacks, "skipped ", skipped, " pairs with a side that is empty",
         options.reply.roman_only ? " or not in the Roman alphabet" : "");
  }
  require<InputError>(
      texts.responses.size() >= 2, "this model learns from pairs, and needs at least 2: ",
      options.pair_share < 1
          ? "raise --pair-share"
          : R"(give {"prompt", "response"} records, or articles with their "comments")");
  return texts;
}

/// Pairs as a network reads them, with some prompts held out for validation.
class ReplyCorpus {
 public:
  ReplyCorpus(ThreadPool& threads, const ReplyReader& reader, const PairedTexts& texts,
              const TrainOptions& options)
      : prompts_(reader.prompts(threads, texts.prompts)),
        responses_(reader.words.read(threads, texts.responses)) {
    constexpr double most_held_out = 2000;
    constexpr std::size_t fewest_held_out = 20;
    const double share = std::min(options.reply.validation_share,
                                  most_held_out / static_cast<double>(responses_.size()));
    const Random random = stream(options.seed, Stream::evaluation);
    const auto is_held = [&](std::size_t owner) { return random.at(owner).uniform() < share; };
    const auto held = static_cast<std::size_t>(std::ranges::count_if(texts.owners, is_held));
    const bool validates = held >= fewest_held_out && held + 2 <= responses_.size();
    for (std::size_t r = 0; r < responses_.size(); ++r) {
      Part& part = validates && is_held(texts.owners[r]) ? validation_ : training_;
      part.prompts.push_back(&prompts_[texts.owners[r]]);
      part.responses.push_back(&responses_[r]);
    }
  }

  ReplyCorpus(const ReplyCorpus&) = delete;
  ReplyCorpus& operator=(const ReplyCorpus&) = delete;

  Exchanges training() const { return {training_.prompts, training_.responses}; }
  Exchanges validation() const { return {validation_.prompts, validation_.responses}; }

  std::size_t response_tokens() const {
    std::size_t tokens = 0;
    for (const Utterance* response : training_.responses) tokens += response->words.size();
    return tokens;
  }

 private:
  struct Part {
    std::vector<const Utterance*> prompts;
    std::vector<const Utterance*> responses;
  };

  std::vector<Utterance> prompts_;
  std::vector<Utterance> responses_;
  Part training_;
  Part validation_;
};

/// `documents` are all texts, paired or not.
inline ReplyReader learn_reply_words(ThreadPool& threads, const PairedTexts& pairs,
                                     std::span<const Passage> documents, TrainOptions options,
                                     const Callbacks& callbacks) {
  const bool by_bag = reply_encoder(options) == EncoderKind::mlp;
  std::vector<Passage> read = pairs.responses;
  if (!by_bag) read.insert(read.end(), pairs.prompts.begin(), pairs.prompts.end());
  ReplyReader reader{build_reply_vocabulary(read, piece_settings(options),
                                            reply_vocabulary_size(options), callbacks)};
  require<InputError>(
      reader.words.size() > Special::count,
      "no word is left to write with: the responses hold none, or --max-terms is below 5");
  if (!by_bag) return reader;

  options.max_terms.reset();  // it sized the decoder's vocabulary
  const VocabularyOptions chosen = vocabulary_options(options, documents.size());
  reader.bag_words = choose_vocabulary(count_terms(threads, documents, chosen, callbacks), chosen,
                                       documents.size());
  require<InputError>(reader.bag_words->size() > 0, "the mlp encoder has no word to read: the ",
                      documents.size(), " documents hold only stop words and pruned words");
  return reader;
}

/// The topic model's inputs and targets, for joint training.
struct TopicBags {
  TopicBags(ThreadPool& threads, const Vocabulary& words, std::span<const Passage> documents)
      : targets(count_words(words.tokenize(threads, documents), words.size())),
        inputs(weigh(targets, Weighting::tf_idf, words)) {
    targets = weigh(targets, Weighting::log_counts, words);
  }

  SparseMatrix<float> targets;
  SparseMatrix<float> inputs;
};

/// From the weights of `start`, if there is one.
template <FloatDevice D>
ReplyModel<D> train_replies(const D& device, ReplyReader reader, const PairedTexts& texts,
                            std::span<const Passage> documents, const TrainOptions& options,
                            const Callbacks& callbacks, const ReplyNetwork<D>* start = nullptr) {
  const ReplyCorpus corpus(device.host_threads(), reader, texts, options);
  ReplyRecipe recipe = choose_reply_recipe(
      options, {reader.words.size(), reader.bag_words ? reader.bag_words->size() : 0,
                corpus.training().prompts.size(), corpus.response_tokens(), documents.size()});
  ReplyNetwork<D> network(device, start ? start->settings() : recipe.network, options.seed);
  network.start_from_frequencies(corpus.training().responses);
  std::optional<TopicBags> bags;
  Unpaired unpaired;
  if (options.model == ModelKind::nvtm_s2s) {
    bags.emplace(device.host_threads(), *reader.bag_words, documents);
    network.bag_encoder()->start_from_frequencies(device, bags->targets);
    unpaired = {&bags->inputs, &bags->targets};
  }
  if (start) {
    network.parameters().copy_from(start->parameters());
    soften_schedule(options, recipe.trainer);
  }
  ReplyObjective<D> objective(network, corpus.training(), corpus.validation(), recipe.batch_size,
                              recipe.weights, unpaired);
  const EpochReport kept = Trainer(device, objective, recipe.trainer).run(callbacks);
  if (recipe.network.has_latent() && kept.kl < 0.5) {
    warn(callbacks, "the model has collapsed: its KL is ", kept.kl,
         " nats, so its replies hardly depend on the latent vector; raise --kl-floor");
  }
  return {std::move(reader), std::move(network)};
}

}  // namespace detail

/// Trains s2s, lv_s2s, ltcm or nvtm_s2s to answer each article with its comments: those whose
/// article_id is its id. Only nvtm_s2s also learns from unpaired text.
///
/// Throws ArgumentError for another kind of model or a setting out of range, InputError if too few
/// pairs are usable, TrainingError if the loss stops being finite, and Cancelled.
template <FloatDevice D>
ReplyModel<D> train_reply_model(const D& device, std::span<const Article> articles,
                                std::span<const Comment> comments,
                                const TrainOptions& options = {.model = ModelKind::ltcm},
                                const Callbacks& callbacks = {}) {
  detail::check(options);
  detail::require(writes_replies(options.model),
                  "train_reply_model: the model must be s2s, lv_s2s, ltcm or nvtm_s2s");
  const Callbacks marked = detail::for_run(callbacks, articles, comments, options);
  const detail::PairedTexts texts = detail::choose_pairs(articles, comments, options, callbacks);
  const std::vector<detail::Passage> documents = detail::passages_of(articles, comments);
  return detail::train_replies(
      device, learn_reply_words(device.host_threads(), texts, documents, options, callbacks), texts,
      documents, options, marked);
}

}  // namespace topiccomment
