#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/core/progress.hpp"
#include "topiccomment/models/scoring/article_sample.hpp"
#include "topiccomment/models/topic/topic_encoder.hpp"
#include "topiccomment/text/lexicon.hpp"
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/user_vectors.hpp"

namespace topiccomment {

/// The hybrid scorer's weights.
struct Mix {
  float topic_weight = 0.1F;  ///< Shared words have the weight 1.
  float hub_penalty = 0.6F;   ///< How far a comment that fits many articles is pushed down.

  friend bool operator==(const Mix&, const Mix&) = default;
};

/// Whether a row of Model::embed stands for a text with no known word.
inline bool is_blank(std::span<const float> topic_vector) {
  return std::ranges::all_of(topic_vector, [](float value) { return value == 0; });
}

namespace detail {

template <FloatDevice D>
struct ModelParts {
  D device;
  ModelKind kind;
  Vocabulary vocabulary;
  Lexicon lexicon;
  std::optional<TopicEncoder<D>> topics{};
  ArticleSample articles{};
  float topic_hub_penalty = 0;  ///< The topic scorer's.
  Mix mix{};
  bool substance_first = false;  ///< Whether short comments are damped, and quotes discounted.

  /// That of the users' own vectors in training, or 0.
  std::size_t vector_length() const { return articles.embeddings.cols(); }

  std::vector<TokenizedText> tokenize(std::span<const Passage> texts) const {
    return vocabulary.tokenize(device.host_threads(), texts);
  }
};

}  // namespace detail

/// Any trained model, with all that scoring needs. It comes from `train_model` or `load_model`, and
/// is safe to use from many threads. It never changes, so copies share it.
template <FloatDevice D>
class Model {
 public:
  explicit Model(detail::ModelParts<D> parts)
      : parts_(std::make_shared<const detail::ModelParts<D>>(std::move(parts))) {}

  /// texts x topics. A text with no known word gets zeros. Throws ArgumentError if the model has no
  /// topics, and Cancelled.
  Matrix<float> embed(std::span<const std::string_view> texts,
                      const Callbacks& callbacks = {}) const {
    const detail::TopicEncoder<D>& encoder = topic_encoder();
    Matrix<float> vectors(texts.size(), topics());
    detail::in_chunks(
        "embedding", texts.size(), callbacks, [&](std::size_t first, std::size_t count) {
          const Matrix<float> part = encoder.embed(
              parts_->tokenize(detail::passages_of(texts.subspan(first, count))), vocabulary());
          std::ranges::copy(part.view().elements(), &vectors(first, 0));
        });
    return vectors;
  }

  /// The same for one text.
  template <std::convertible_to<std::string_view> Text>
  std::vector<float> embed(const Text& text) const {
    const std::string_view view = text;
    const Matrix<float> row = embed(std::span(&view, 1));
    return {row.view().data, row.view().data + row.cols()};
  }

  /// Up to `count` words that name a topic, best first; the model keeps 50. Throws ArgumentError
  /// if there is no such topic.
  std::vector<std::string> topic_words(std::size_t topic, std::size_t count = 10) const {
    const Matrix<std::uint32_t>& best = topic_encoder().space.topic_words;
    detail::require(topic < topics(), "there is no topic ", topic, " among ", topics());
    std::vector<std::string> words;
    for (std::size_t i = 0; i < std::min(count, best.cols()); ++i)
      words.push_back(vocabulary().terms()[best(topic, i)].word);
    return words;
  }

  /// Those that it offers, the default first.
  std::vector<Scorer> scorers() const {
    if (!parts_->topics) return {Scorer::lexical};
    return {Scorer::hybrid, Scorer::lexical, Scorer::topic};
  }

  /// `wanted`, or else the default. Throws ArgumentError if the model does not offer it.
  Scorer choose(std::optional<Scorer> wanted) const {
    const Scorer scorer = wanted.value_or(scorers().front());
    if (scorer != Scorer::lexical) topic_encoder();
    return scorer;
  }

  ModelKind kind() const { return parts_->kind; }
  /// 0 for tfidf and bm25.
  std::size_t topics() const { return parts_->topics ? parts_->topics->settings.topics : 0; }
  Mix mix() const { return parts_->mix; }
  const D& device() const { return parts_->device; }
  const Vocabulary& vocabulary() const { return parts_->vocabulary; }
  const detail::ModelParts<D>& parts() const { return *parts_; }

 private:
  const detail::TopicEncoder<D>& topic_encoder() const {
    detail::require(parts_->topics.has_value(),
                    "a tfidf or bm25 model has no topics: it offers only the lexical scorer");
    return *parts_->topics;
  }

  std::shared_ptr<const detail::ModelParts<D>> parts_;
};

}  // namespace topiccomment
