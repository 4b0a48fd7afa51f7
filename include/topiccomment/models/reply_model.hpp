#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/models/reply_likelihood.hpp"
#include "topiccomment/models/write_replies.hpp"
#include "topiccomment/text/weighting.hpp"

namespace topiccomment {
namespace detail {

/// How a reply model reads text.
struct ReplyReader {
  ReplyVocabulary words;
  std::optional<Vocabulary> bag_words{};  ///< For the MLP encoder.

  std::vector<Utterance> prompts(ThreadPool& threads, std::span<const Passage> texts) const {
    if (!bag_words) return words.read(threads, texts);
    const SparseMatrix<float> bags =
        weigh(count_words(bag_words->tokenize(threads, texts), bag_words->size()),
              Weighting::tf_idf, *bag_words);
    std::vector<Utterance> result(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i)
      result[i].bag.assign(bags.row(i).begin(), bags.row(i).end());
    return result;
  }

  Utterance prompt(ThreadPool& threads, Passage text) const {
    return prompts(threads, std::span(&text, 1)).front();
  }
};

}  // namespace detail

/// A trained model that writes replies. It comes from `train_reply_model` or `load_reply_model`,
/// and is safe to use from many threads.
template <FloatDevice D>
class ReplyModel {
 public:
  ReplyModel(detail::ReplyReader reader, detail::ReplyNetwork<D> network)
      : reader_(std::move(reader)), network_(std::move(network)) {}

  /// Up to `options.count` different replies; fewer if the model keeps repeating itself. They
  /// depend on the prompt's words and the seed alone. Throws ArgumentError for an option out of
  /// range.
  Replies reply(const Article& prompt, const ReplyOptions& options = {}) const {
    return std::move(reply_each(std::span(&prompt, 1), options).front());
  }

  /// The same for each prompt, and quicker.
  std::vector<Replies> reply_each(std::span<const Article> prompts,
                                  const ReplyOptions& options = {}) const {
    return detail::write_replies(
        reader_.words, network_,
        reader_.prompts(device().host_threads(), detail::passages_of(prompts)), options);
  }

  /// For each of ltcm's topics, the `count` topic words that it favours most over the other topics.
  /// Other models have no topics.
  std::vector<std::vector<std::string>> topic_words(std::size_t count = 10) const {
    if (!network_.topics()) return {};
    const Matrix<float> beta = to_host(device(), network_.topics()->beta());
    const Matrix<float> means = detail::column_means(beta);
    std::vector<std::vector<std::string>> topics(beta.rows());
    for (std::size_t t = 0; t < beta.rows(); ++t) {
      std::vector<Hit> words;
      for (std::size_t w = network_.settings().stop_words; w < beta.cols(); ++w)
        words.push_back({w, beta(t, w) - means(0, w)});
      detail::keep_best(words, count);
      for (const Hit& word : words) topics[t].push_back(reader_.words.words()[word.row].folded);
    }
    return topics;
  }

  ModelKind kind() const { return network_.settings().kind; }
  const D& device() const { return network_.device(); }
  const detail::ReplyReader& reader() const { return reader_; }
  const detail::ReplyNetwork<D>& network() const { return network_; }

 private:
  detail::ReplyReader reader_;
  detail::ReplyNetwork<D> network_;
};

namespace detail {

/// The mean log-probability of each response's tokens, its end marker included.
template <FloatDevice D>
std::vector<float> mean_likelihoods(const ReplyModel<D>& model, const Utterance& prompt,
                                    std::span<const Passage> responses) {
  const auto read = model.reader().words.read(model.device().host_threads(), responses);
  std::vector<const Utterance*> answers;
  for (const Utterance& response : read) answers.push_back(&response);
  const std::vector<const Utterance*> asked(answers.size(), &prompt);
  std::vector<float> scores;
  for (const auto& words : word_likelihoods(model.network(), {asked, answers}))
    scores.push_back(
        static_cast<float>(-total_surprise(words) / static_cast<double>(words.size())));
  return scores;
}

}  // namespace detail
}  // namespace topiccomment
