#pragma once

// From documents to a trained TopicEncoder.

#include <set>
#include <vector>

#include "topiccomment/models/any_objective.hpp"
#include "topiccomment/models/given_schedule.hpp"
#include "topiccomment/models/topic/contrast_objective.hpp"
#include "topiccomment/models/topic/fit_topic_space.hpp"
#include "topiccomment/models/topic/pair_objectives.hpp"
#include "topiccomment/models/topic/recipe.hpp"
#include "topiccomment/models/topic/sampled_objective.hpp"
#include "topiccomment/models/topic_objective.hpp"

namespace topiccomment::detail {

/// The documents that hold a known word, as a learner reads them.
struct TopicCorpus {
  SpreadCorpus documents;
  SparseMatrix<float> inputs;  ///< This rank's rows, like the next.
  SparseMatrix<float> targets;
  std::vector<Pair> pairs;
  std::vector<float> idf;  ///< Of each word.
};

template <FloatDevice D>
TopicCorpus read_topic_corpus(const D& device, const Vocabulary& vocabulary,
                              const SpreadCorpus& documents, std::span<const Pair> pairs,
                              const TrainOptions& options, const Callbacks& callbacks) {
  const Recipe recipe = base_recipe(options);
  SparseMatrix<float> inputs(vocabulary.size());
  SparseMatrix<float> targets(vocabulary.size());
  std::vector<std::uint8_t> usable;
  in_chunks(
      "counting words", documents.mine().size(), callbacks,
      [&](std::size_t first, std::size_t count) {
        std::vector<TokenizedText> part =
            vocabulary.tokenize(device.host_threads(), documents.mine().subspan(first, count));
        for (const TokenizedText& document : part) usable.push_back(document.has_known_word());
        std::erase_if(part,
                      [](const TokenizedText& document) { return !document.has_known_word(); });
        inputs.add_rows(learner_inputs<D>(part, recipe.network, recipe.inputs, vocabulary));
        targets.add_rows(weigh(count_words(part, vocabulary.size()), recipe.targets, vocabulary));
      });
  usable = documents.spread().all_gather(usable);
  TopicCorpus corpus{
      documents.only(usable), std::move(inputs), std::move(targets), kept_pairs(pairs, usable), {}};
  for (std::size_t word = 0; word < vocabulary.size(); ++word)
    corpus.idf.push_back(inverse_document_frequency(vocabulary, word));

  const std::size_t kept = corpus.documents.size();
  require<InputError>(kept >= 2 && vocabulary.size() >= 2,
                      "training needs at least 2 documents and 2 different words, but ", kept,
                      " of ", documents.size(), " documents and ", vocabulary.size(),
                      " words are left once stop words and pruned words are dropped");
  if (kept < documents.size()) {
    warn(callbacks, "skipped ", documents.size() - kept, " of ", documents.size(),
         " documents that are empty or hold only stop words and pruned words");
  }
  require<InputError>(
      !learns_from_pairs(options.model) ||
          (!corpus.pairs.empty() && corpus.pairs.front().article != corpus.pairs.back().article),
      "this model learns from pairs, and needs comments on at least 2 articles: ",
      options.pair_share < 1
          ? compose("raise ", Option{"TrainOptions::pair_share"})
          : R"(put them in an article's "comments", or give each an "article_id")");
  return corpus;
}

/// From the weights of `start`, if there is one.
template <FloatDevice D>
Learner<D> train_learner(const D& device, const TopicCorpus& corpus, const Recipe& recipe,
                         const Callbacks& callbacks, const TopicEncoder<D>* start = nullptr) {
  const NetworkSettings& settings = recipe.network;
  if (settings.kind == ModelKind::lda) {
    const std::vector<double> alpha = alpha_of_each_topic(settings);
    const Lda::Schedule schedule{recipe.trainer.epochs, recipe.batch_size, recipe.trainer.seed,
                                 recipe.trainer.checkpoints, start ? 300U : 0U};
    if (!start) return Lda::train(device.host_threads(), corpus.inputs, alpha, schedule, callbacks);
    return Lda::train(device.host_threads(), corpus.inputs, std::get<Lda>(start->learner).lambda(),
                      alpha, schedule, callbacks);
  }
  const auto train_any = [&](AnyObjective<D>& objective) {
    if (start) objective.parameters().copy_from(*start->parameters());
    const EpochReport last = Trainer(device, objective, recipe.trainer).run(callbacks);
    if (settings.kind == ModelKind::ir || last.kl >= 0.1) return;
    warn(callbacks, "the model has collapsed: its KL is ", last.kl,
         " nats, so it ignores the text; lower the KL weight (", Option{"TrainOptions::kl_weight"},
         ")");
  };
  const auto train = [&]<Objective<D> O>(O objective) {
    ObjectiveRef<D, O> any(objective);
    train_any(any);
  };
  PairOptions pairing = recipe.pairs;
  pairing.rows_a_document = rows_a_document<D>(settings);

  const Spread& spread = corpus.documents.spread();
  const SpreadRows<float> inputs(corpus.inputs, spread.times(pairing.rows_a_document));
  const SpreadRows<float> targets(corpus.targets, spread);
  const SparseMatrix<float> frequencies = targets.column_sums();
  Learner<D> learner = make_network(device, settings, recipe.trainer.seed);
  if (auto* retriever = std::get_if<Retriever<D>>(&learner)) {
    train(RetrieverObjective<D>(*retriever, inputs, corpus.pairs, pairing));
  } else if (auto* nvdm = std::get_if<Nvdm<D>>(&learner)) {
    nvdm->start_from_frequencies(frequencies);
    train(TopicObjective(*nvdm, inputs, targets, recipe.batch_size));
  } else {
    auto& network = std::get<TopicNetwork<D>>(learner);
    network.start_from_frequencies(frequencies);
    const auto train_network = [&](auto objective) {
      if (recipe.representation != Representation::word_vectors) return train(std::move(objective));
      train(ContrastObjective(std::move(objective), network, targets, corpus.idf,
                              recipe.contrast_weight));
    };
    if (settings.kind == ModelKind::nvtm_ir) {
      train_network(
          JointObjective<D>(network, inputs, targets, recipe.batch_size, corpus.pairs, pairing));
    } else if (recipe.sampled_softmax) {
      train_network(SampledObjective(network, inputs, targets, recipe.batch_size));
    } else {
      train_network(TopicObjective(network, inputs, targets, recipe.batch_size));
    }
  }
  return learner;
}

inline void warn_of_repeated_topics(const Matrix<std::uint32_t>& topic_words, std::size_t words,
                                    const Callbacks& callbacks) {
  const std::size_t top = std::min<std::size_t>(10, topic_words.cols());
  std::set<std::uint32_t> distinct;
  for (std::size_t t = 0; t < topic_words.rows(); ++t)
    distinct.insert(&topic_words(t, 0), &topic_words(t, 0) + top);
  if (4 * distinct.size() < std::min(top * topic_words.rows(), 2 * words)) {
    warn(callbacks, "the topics repeat each other: ", topic_words.rows(), " of them share only ",
         distinct.size(), " top words; train longer (", Option{"TrainOptions::epochs"},
         ") or ask for fewer topics (", Option{"TrainOptions::topics"}, ")");
  }
}

/// `pairs` are positions in `documents`, in the order of their articles.
template <FloatDevice D>
TopicEncoder<D> train_topics(const D& device, const Vocabulary& vocabulary,
                             const SpreadCorpus& documents, std::span<const Pair> pairs,
                             const TrainOptions& options, const Callbacks& callbacks) {
  const TopicCorpus corpus =
      read_topic_corpus(device, vocabulary, documents, pairs, options, callbacks);
  const Recipe recipe =
      choose_recipe(options, {corpus.documents.size(), vocabulary.size()}, corpus.pairs.size());
  TopicEncoder<D> encoder{device,
                          recipe.network,
                          recipe.inputs,
                          train_learner(device, corpus, recipe, callbacks),
                          {.representation = recipe.representation}};
  fit_topic_space(encoder, vocabulary, corpus.documents, options.preset);
  warn_of_repeated_topics(encoder.space.topic_words, vocabulary.size(), callbacks);
  return encoder;
}

/// The space is kept, so that each topic keeps its number and its name.
template <FloatDevice D>
TopicEncoder<D> train_topics_further(const TopicEncoder<D>& start, const Vocabulary& vocabulary,
                                     const SpreadCorpus& documents, std::span<const Pair> pairs,
                                     const TrainOptions& options, const Callbacks& callbacks) {
  const TopicCorpus corpus =
      read_topic_corpus(start.device, vocabulary, documents, pairs, options, callbacks);
  Recipe recipe =
      choose_recipe(options, {corpus.documents.size(), vocabulary.size()}, corpus.pairs.size());
  const bool sampled = recipe.network.sampled_softmax;
  recipe.network = start.settings;
  recipe.network.sampled_softmax = sampled;
  recipe.representation = recipe.pairs.representation = start.space.representation;
  soften_schedule(options, recipe.trainer);
  TopicEncoder<D> encoder{start.device, start.settings, start.weighting,
                          train_learner(start.device, corpus, recipe, callbacks, &start),
                          start.space};
  sample_vectors(encoder,
                 vocabulary.tokenize(start.device.host_threads(), corpus.documents.sample(256)),
                 vocabulary);
  return encoder;
}

}  // namespace topiccomment::detail
