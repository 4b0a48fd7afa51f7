#pragma once

#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/names.hpp"

namespace topiccomment {

// A checkpoint stores these enumerations as numbers, so a new value goes last.

enum class ModelKind {
  nvtm,      ///< The neural variational topic model: the Gaussian sample feeds the decoder.
  prodlda,   ///< Its softmax form: the sample becomes topic proportions first.
  nvdm,      ///< The neural variational document model.
  lda,       ///< Latent Dirichlet allocation.
  ir,        ///< A retriever that learns from article and comment pairs alone.
  nvtm_ir,   ///< nvtm and ir, trained together on one encoder (Eq. 11).
  tfidf,     ///< Words only, no topics.
  bm25,      ///< Likewise.
  s2s,       ///< Sequence to sequence: it writes replies, as the rest do.
  lv_s2s,    ///< s2s with a Gaussian vector that the decoder reads at every step.
  ltcm,      ///< The latent topic conversational model.
  nvtm_s2s,  ///< nvtm and s2s, trained together on one encoder (Eq. 11).
};

inline constexpr Names<ModelKind, 12> model_names{{{"nvtm", ModelKind::nvtm},
                                                   {"prodlda", ModelKind::prodlda},
                                                   {"nvdm", ModelKind::nvdm},
                                                   {"lda", ModelKind::lda},
                                                   {"ir", ModelKind::ir},
                                                   {"nvtm+ir", ModelKind::nvtm_ir},
                                                   {"tfidf", ModelKind::tfidf},
                                                   {"bm25", ModelKind::bm25},
                                                   {"s2s", ModelKind::s2s},
                                                   {"lv-s2s", ModelKind::lv_s2s},
                                                   {"ltcm", ModelKind::ltcm},
                                                   {"nvtm+s2s", ModelKind::nvtm_s2s}}};

/// Whether it is a ReplyModel. The others are each a Model.
inline bool writes_replies(ModelKind kind) {
  return kind == ModelKind::s2s || kind == ModelKind::lv_s2s || kind == ModelKind::ltcm ||
         kind == ModelKind::nvtm_s2s;
}

/// What reads an article or a prompt.
enum class EncoderKind {
  mlp,        ///< The whole text as a bag of words.
  cnn,        ///< For ir.
  lstm,       ///< For the models that reply.
  attention,  ///< The LSTM, whose every output the decoder can look back at.
};

inline constexpr Names<EncoderKind, 4> encoder_names{{{"mlp", EncoderKind::mlp},
                                                      {"cnn", EncoderKind::cnn},
                                                      {"lstm", EncoderKind::lstm},
                                                      {"attention", EncoderKind::attention}}};

/// Where a reply's latent vector is drawn from.
enum class Prior {
  conditional,  ///< A Gaussian that depends on the prompt.
  fixed,        ///< The standard normal.
};

inline constexpr Names<Prior, 2> prior_names{
    {{"conditional", Prior::conditional}, {"fixed", Prior::fixed}}};

/// Which vector stands for a document.
enum class Representation {
  /// The posterior mean. A network gives it as it is; a Model then centres it and scales it to unit
  /// length, so that scores are cosines.
  posterior_mean,
  hidden,  ///< The paper's h as it is: scores are raw dot products.
  /// For nvtm: the sum of the decoder's vectors of its words. A Model then centres it, whitens it
  /// and scales it to unit length.
  word_vectors,
};

/// How an article and a comment are compared; docs/scoring.md has the formulas.
enum class Scorer {
  topic,    ///< By their topic vectors.
  lexical,  ///< By the words that they share.
  hybrid,   ///< By both. It finds the best comments.
};

inline constexpr Names<Scorer, 3> scorer_names{
    {{"hybrid", Scorer::hybrid}, {"lexical", Scorer::lexical}, {"topic", Scorer::topic}}};

/// The shape of a TopicNetwork. `train_model` derives one from its TrainOptions.
struct NetworkSettings {
  ModelKind kind = ModelKind::nvtm;
  std::size_t words = 0;  ///< The size of the vocabulary.
  std::size_t hidden = 512;
  std::size_t topics = 100;
  std::vector<double> alpha{1};  ///< The Dirichlet prior: one value for all topics, or one each.
  double dropout = 0;            ///< On the decoder's input.
  bool word_bias = true;         ///< Whether nvtm's decoder learns a bias, which the paper's lacks.
  EncoderKind encoder = EncoderKind::mlp;
  bool sampled_softmax = false;  ///< The decoder then learns only from SampledObjective.
};

namespace detail {

inline bool has_topics(ModelKind kind) {
  return kind != ModelKind::tfidf && kind != ModelKind::bm25;
}
inline bool learns_from_pairs(ModelKind kind) {
  return kind == ModelKind::ir || kind == ModelKind::nvtm_ir;
}

inline std::vector<double> alpha_of_each_topic(const NetworkSettings& settings) {
  const std::vector<double>& alpha = settings.alpha;
  if (alpha.size() == 1) return std::vector<double>(settings.topics, alpha[0]);
  require(alpha.size() == settings.topics, "alpha needs 1 value or ", settings.topics,
          ", one a topic, not ", alpha.size());
  return alpha;
}

/// The weights in the hybrid score that a query may choose; see SuggestOptions.
struct QueryWeights {
  float source = 2;
  float vector = 0.4F;
};

}  // namespace detail
}  // namespace topiccomment
