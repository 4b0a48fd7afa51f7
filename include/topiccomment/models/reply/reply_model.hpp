#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/models/reply/reply_likelihood.hpp"
#include "topiccomment/models/reply/reply_reader.hpp"
#include "topiccomment/models/reply/write_replies.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment {

/// A trained model that writes replies. It comes from `train_reply_model` or `load_reply_model`,
/// and is safe to use from many threads. It never changes, so copies share it.
template <FloatDevice D>
class ReplyModel {
 public:
  ReplyModel(detail::ReplyReader reader, detail::ReplyNetwork<D> network,
             detail::ReplyChoice choice = {})
      : reader_(std::make_shared<const detail::ReplyReader>(std::move(reader))),
        network_(frozen(std::move(network))),
        output_(std::make_shared<const detail::OutputLayer<D>>(*network_)),
        choice_(choice) {}

  /// The best `options.count` different replies; fewer if the model keeps repeating itself. They
  /// depend on the prompt's words and the seed alone. Throws ArgumentError for an option out of
  /// range.
  Replies reply(const Article& prompt, const ReplyOptions& options = {}) const {
    return std::move(reply_each(std::span(&prompt, 1), options).front());
  }

  /// The same for each prompt, and quicker.
  std::vector<Replies> reply_each(std::span<const Article> prompts,
                                  const ReplyOptions& options = {}) const {
    return writer(options)(reader_->prompts(device().host_threads(), detail::passages_of(prompts)));
  }

  /// The one that `reply` uses with these options.
  Decoding decoding(const ReplyOptions& options = {}) const {
    return detail::decoding_for(network_->settings(), options);
  }

  /// Only ltcm has any.
  std::size_t topics() const { return network_->topics() ? network_->settings().topics : 0; }

  /// The `count` topic words that a topic favours most over the other topics. Throws ArgumentError
  /// if there is no such topic.
  std::vector<std::string> topic_words(std::size_t topic, std::size_t count = 10) const {
    detail::require(topic < topics(), "there is no topic ", topic, " among ", topics());
    const Matrix<float> beta = to_host(device(), network_->topics()->beta());
    const Matrix<float> means = detail::column_means(beta);
    std::vector<Hit> best;
    for (std::size_t w = network_->settings().stop_words; w < beta.cols(); ++w)
      best.push_back({w, beta(topic, w) - means(0, w)});
    detail::keep_best(best, count);
    std::vector<std::string> words;
    for (const Hit& word : best) words.push_back(reader_->words.words()[word.row].folded);
    return words;
  }

  ModelKind kind() const { return network_->settings().kind; }
  const D& device() const { return network_->device(); }
  const detail::ReplyReader& reader() const { return *reader_; }
  const detail::ReplyNetwork<D>& network() const { return *network_; }
  const detail::OutputLayer<D>& output_layer() const { return *output_; }
  const detail::ReplyChoice& reply_choice() const { return choice_; }
  detail::ReplyWriter<D> writer(const ReplyOptions& options) const {
    return {reader_->words, *output_, choice_, options};
  }

 private:
  static auto frozen(detail::ReplyNetwork<D> network) {
    network.freeze();
    return std::make_shared<const detail::ReplyNetwork<D>>(std::move(network));
  }

  std::shared_ptr<const detail::ReplyReader> reader_;
  std::shared_ptr<const detail::ReplyNetwork<D>> network_;
  std::shared_ptr<const detail::OutputLayer<D>> output_;
  detail::ReplyChoice choice_;
};

namespace detail {

/// Each response's mutual information with the prompt, or with `plain_likelihood` the mean
/// log-probability of its tokens, its end marker included.
template <FloatDevice D>
std::vector<float> response_scores(const ReplyModel<D>& model, const Utterance& prompt,
                                   std::span<const Passage> responses, bool plain_likelihood) {
  const auto read = model.reader().words.read(model.device().host_threads(), responses);
  const std::vector<const Utterance*> answers = pointers_to(read);
  const std::vector<const Utterance*> asked(answers.size(), &prompt);
  std::vector<float> scores;
  if (!plain_likelihood) {
    const double weight = model.reply_choice().general_weight;
    for (const ResponseScore& score :
         mutual_information(model.output_layer(), {asked, answers}, weight))
      scores.push_back(score.information);
    return scores;
  }
  for (const auto& words : word_likelihoods(model.network(), {asked, answers}))
    scores.push_back(static_cast<float>(-total_loss(words) / static_cast<double>(words.size())));
  return scores;
}

}  // namespace detail
}  // namespace topiccomment
