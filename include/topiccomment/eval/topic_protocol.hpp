#pragma once

#include <optional>
#include <vector>

#include "topiccomment/eval/coherence.hpp"
#include "topiccomment/eval/figures.hpp"
#include "topiccomment/models/model.hpp"

namespace topiccomment::detail {

/// Appends minus the variational bound of each text. A retriever has none.
template <FloatDevice D>
void append_losses(const TopicEncoder<D>& encoder, const Vocabulary& vocabulary,
                   const SparseMatrix<float>& counts, std::vector<double>& losses) {
  const auto of_learner = [&](const auto& learner) -> std::vector<double> {
    using Chosen = std::decay_t<decltype(learner)>;
    if constexpr (std::same_as<Chosen, Retriever<D>>) {
      return {};
    } else if constexpr (std::same_as<Chosen, Lda>) {
      return learner.losses(encoder.device.host_threads(), counts);
    } else {
      const SparseMatrix<float> weighted = weigh(counts, encoder.weighting, vocabulary);
      const SparseBatch<D> inputs = whole_batch(encoder.device, weighted);
      const SparseBatch<D> targets = whole_batch(encoder.device, counts);
      Tape<D> tape(encoder.device, Mode::inference);
      tape.set_step(0, losses.size());
      const LossTerms<float> terms = learner.losses(tape, inputs.view(), targets.view());
      const Matrix<float> reconstruction = to_host(encoder.device, terms.reconstruction.value);
      const Matrix<float> kl = to_host(encoder.device, terms.kl.value);
      std::vector<double> sums;
      for (std::size_t d = 0; d < counts.rows(); ++d)
        sums.push_back(reconstruction(d, 0) + kl(d, 0));
      return sums;
    }
  };
  for (const double loss : std::visit(of_learner, encoder.learner)) losses.push_back(loss);
}

/// How well each topic's ten best words go together in the test documents, and how well the model
/// predicts those documents.
class TopicProtocol {
 public:
  /// `documents` must outlive this.
  TopicProtocol(std::span<const Passage> documents, Random random)
      : documents_(documents), random_(random) {}

  /// As many topics as the model has, of words drawn from its vocabulary, and a uniform guess.
  template <FloatDevice D>
  Figures chance(const Model<D>& model) const {
    const std::vector<Term>& terms = model.vocabulary().terms();
    std::vector<Words> topics(model.topics());
    std::vector<std::size_t> order(terms.size());
    for (std::size_t t = 0; t < topics.size(); ++t) {
      permute(order, random_.at(3).at(t));
      for (std::size_t i = 0; i < std::min(top_words, order.size()); ++i)
        topics[t].push_back(terms[order[i]].word);
    }
    Figures figures = judge(topics, model.vocabulary());
    figures.list.push_back({"perplexity", exactly(static_cast<double>(terms.size()))});
    return figures;
  }

  template <FloatDevice D>
  Figures measure(const Model<D>& model, const Callbacks& callbacks) const {
    std::vector<Words> topics;
    for (std::size_t t = 0; t < model.topics(); ++t)
      topics.push_back(model.topic_words(t, top_words));
    Figures figures = judge(topics, model.vocabulary());
    if (const auto bound = perplexity(model.parts(), callbacks))
      figures.list.push_back({"perplexity", *bound});
    return figures;
  }

 private:
  static constexpr std::size_t top_words = 10;

  /// Any spelling of a topic's word counts as that word.
  Figures judge(std::span<const Words> topics, const Vocabulary& vocabulary) const {
    ThreadPool caller(1);
    std::vector<Words> documents;
    for (const TokenizedText& document : vocabulary.tokenize(caller, documents_)) {
      Words& words = documents.emplace_back();
      for (const Token& token : document.tokens) {
        if (token.in_vocabulary()) words.push_back(vocabulary.terms()[token.column].word);
      }
    }
    return {topics.size(),
            {{"npmi", bootstrap_mean(npmi(topics, documents), random_)},
             {"diversity", exactly(diversity(topics))}}};
  }

  /// An upper bound, over the words of the model's own vocabulary.
  template <FloatDevice D>
  std::optional<Estimate> perplexity(const ModelParts<D>& model, const Callbacks& callbacks) const {
    constexpr std::size_t batch = 256;
    std::vector<TokenizedText> tokenized = model.tokenize(documents_);
    std::erase_if(tokenized,
                  [](const TokenizedText& document) { return !document.has_known_word(); });
    std::vector<double> losses;
    for (std::size_t first = 0; first < tokenized.size() && model.topics; first += batch) {
      const auto part =
          std::span(tokenized).subspan(first, std::min(batch, tokenized.size() - first));
      append_losses(*model.topics, model.vocabulary, count_words(part, model.vocabulary.size()),
                    losses);
      report(callbacks, {"measuring perplexity", first + part.size(), tokenized.size()});
    }
    if (losses.empty()) return std::nullopt;

    std::vector<double> lengths;
    for (const TokenizedText& document : tokenized)
      lengths.push_back(
          static_cast<double>(std::ranges::count_if(document.tokens, &Token::in_vocabulary)));
    return perplexity_of(losses, lengths, random_, callbacks);
  }

  std::span<const Passage> documents_;
  Random random_;
};

}  // namespace topiccomment::detail
