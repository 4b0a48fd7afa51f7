#pragma once

#include <numeric>
#include <vector>

#include "topiccomment/models/given_schedule.hpp"
#include "topiccomment/models/reply/reply_corpus.hpp"
#include "topiccomment/models/reply/reply_recipe.hpp"
#include "topiccomment/models/training_run.hpp"
#include "topiccomment/models/vocabulary_recipe.hpp"
#include "topiccomment/text/build_reply_vocabulary.hpp"

namespace topiccomment {
namespace detail {

/// `documents` are all, paired or not.
inline ReplyReader learn_reply_words(ThreadPool& threads, const PairedDocuments& paired,
                                     const SpreadCorpus& documents, TrainOptions options,
                                     const Callbacks& callbacks) {
  const bool by_bag = reply_encoder(options) == EncoderKind::mlp;
  ReplyReader reader{build_reply_vocabulary(paired.documents, by_bag, piece_settings(options),
                                            reply_vocabulary_size(options), callbacks)};
  require<InputError>(reader.words.size() > Special::count,
                      "no word is left to write with: the responses hold none, or ",
                      Option{"TrainOptions::max_terms"}, " is below 5");
  if (!by_bag) return reader;

  options.max_terms.reset();  // it sized the decoder's vocabulary
  const VocabularyOptions chosen = vocabulary_options(options, documents.size());
  reader.bag_words = choose_vocabulary(count_terms(threads, documents, chosen, callbacks), chosen,
                                       documents.size());
  require<InputError>(reader.bag_words->size() > 0, "the mlp encoder has no word to read: the ",
                      documents.size(), " documents hold only stop words and pruned words");
  return reader;
}

inline WordsKey key_of(const ReplyReader& reader) {
  WordsKey key;
  for (const ReplyWord& word : reader.words.words()) key.add(word.folded);
  if (reader.bag_words) key.add(*reader.bag_words);
  return key;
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
ReplyModel<D> train_replies(const D& device, ReplyReader reader, const PairedDocuments& paired,
                            const SpreadCorpus& documents, const TrainOptions& options,
                            const Callbacks& callbacks, const ReplyModel<D>* start = nullptr) {
  const ReplyCorpus corpus(device.host_threads(), reader, paired, options);
  ExchangeList training = corpus.training();
  const std::vector<double> uses = corpus.word_uses(reader.words.size());
  const auto tokens = static_cast<std::size_t>(std::accumulate(uses.begin(), uses.end(), 0.0));
  ReplyRecipe recipe = choose_reply_recipe(
      options, {reader.words.size(), reader.bag_words ? reader.bag_words->size() : 0,
                training.size(), tokens, documents.size()});
  ReplyNetwork<D> network(device, start ? start->network().settings() : recipe.network,
                          options.seed);
  network.start_from_frequencies(uses);
  std::optional<TopicBags> bags;
  std::optional<UnpairedCorpus> unpaired;
  if (options.model == ModelKind::nvtm_s2s) {
    bags.emplace(device.host_threads(), *reader.bag_words, documents.mine());
    unpaired = {{bags->inputs, documents.spread()}, {bags->targets, documents.spread()}};
    network.bag_encoder()->start_from_frequencies(device, unpaired->targets.column_sums());
  }
  if (start) {
    network.parameters().copy_from(start->network().parameters());
    soften_schedule(options, recipe.trainer);
  }
  ReplyObjective<D> objective(network, std::move(training), corpus.validation(), recipe.batch_size,
                              recipe.weights, unpaired);
  const EpochReport kept = Trainer(device, objective, recipe.trainer).run(callbacks);
  if (recipe.network.has_latent() && kept.kl < 0.5) {
    warn(callbacks, "the model has collapsed: its KL is ", kept.kl,
         " nats, so its replies hardly depend on the latent vector; raise ",
         Option{"ReplyTrainOptions::kl_floor"});
  }
  ReplyChoice choice =
      start ? start->reply_choice() : ReplyChoice{.as_paper = options.preset == Preset::paper};
  choice.general_weight =
      choose_general_weight(OutputLayer<D>(network), objective.held_out(), choice.general_weight);
  return {std::move(reader), std::move(network), choice};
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
                                const TrainOptions& given = {.model = ModelKind::ltcm},
                                const Callbacks& callbacks = {}) {
  const TrainOptions options = detail::as_resumed(given);
  check(options);
  detail::require(writes_replies(options.model),
                  "train_reply_model: the model must be s2s, lv_s2s, ltcm or nvtm_s2s");
  const detail::TrainingCorpus corpus(articles, comments, options);
  const detail::SpreadCorpus& documents = corpus.documents();
  const Callbacks marked = detail::for_run(callbacks, corpus, options);
  const detail::PairedDocuments paired = detail::choose_pairs(corpus, options, callbacks);
  detail::ReplyReader reader =
      learn_reply_words(device.host_threads(), paired, documents, options, callbacks);
  const Callbacks checked = detail::for_words(marked, options, detail::key_of(reader));
  return detail::train_replies(device, std::move(reader), paired, documents, options, checked);
}

}  // namespace topiccomment
