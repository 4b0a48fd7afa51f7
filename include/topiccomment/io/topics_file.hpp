#pragma once

// The part of a model file that makes topic vectors.

#include "topiccomment/io/model_parts_file.hpp"
#include "topiccomment/models/topic/topic_encoder.hpp"

namespace topiccomment::detail {

template <FloatDevice D>
Json describe(const TopicEncoder<D>& topics) {
  const NetworkSettings& network = topics.settings;
  return json_object(
      {{"encoder", name_of(encoder_names, network.encoder)},
       {"hidden", network.hidden},
       {"topics", network.topics},
       {"alpha", network.alpha},
       {"dropout", network.dropout},
       {"word_bias", network.word_bias},
       {"weighting", name_of(weighting_names, topics.weighting)},
       {"representation", name_of(representation_names, topics.space.representation)}});
}

/// Calls `take` with the name and a host copy of each matrix that topic vectors depend on.
template <FloatDevice D, std::invocable<std::string, Matrix<float>> Take>
void for_each_weight(const TopicEncoder<D>& topics, const Take& take) {
  if (const Parameters<D>* parameters = topics.parameters()) {
    for (const auto& parameter : *parameters)
      take(parameter->name(), to_host(topics.device, parameter->value()));
  } else {
    take("lda.lambda", std::get<Lda>(topics.learner).lambda());
  }
  take("space.centre", topics.space.centre);
  take("space.rotation", topics.space.rotation);
}

template <FloatDevice D>
Learner<D> read_learner(const D& device, const TensorFile& file, const NetworkSettings& settings) {
  if (settings.kind == ModelKind::lda) {
    return Lda(device.host_threads(),
               Matrix<float>(file.matrix<float>("lda.lambda", {settings.words, settings.topics})),
               alpha_of_each_topic(settings));
  }
  // Checked first, so that a wrong size allocates nothing.
  const std::size_t width =
      settings.encoder == EncoderKind::cnn ? cnn_width(settings) : settings.hidden;
  file.matrix<float>("encoder.first.weight", {settings.words, width});
  return make_network(device, settings);
}

template <FloatDevice D>
TopicEncoder<D> read_topics(const D& device, const TensorFile& file, const Json& description,
                            ModelKind kind, std::size_t words) {
  const NetworkSettings settings{kind,
                                 words,
                                 description.at("hidden"),
                                 description.at("topics"),
                                 description.at("alpha"),
                                 description.at("dropout"),
                                 description.at("word_bias"),
                                 named(encoder_names, description.at("encoder"))};
  const std::size_t topics = settings.topics;
  TopicSpace space{named(representation_names, description.at("representation")),
                   Matrix<float>(file.matrix<float>("space.centre", {1, topics})),
                   Matrix<float>(file.matrix<float>("space.rotation", {topics, topics})),
                   Matrix<std::uint32_t>(file.matrix<std::uint32_t>("space.topic_words"))};
  require_intact(topics > 0 && space.topic_words.rows() == topics &&
                     std::ranges::all_of(space.topic_words.view().elements(),
                                         [&](std::uint32_t id) { return id < words; }),
                 file.source(), "its topics do not fit its network");
  require_intact(space.representation != Representation::word_vectors || kind == ModelKind::nvtm ||
                     kind == ModelKind::nvtm_ir,
                 file.source(), "its kind of model has no word vectors");

  TopicEncoder<D> encoder{device, settings, named(weighting_names, description.at("weighting")),
                          read_learner(device, file, settings), std::move(space)};
  if (const Parameters<D>* parameters = encoder.parameters()) read_parameters(file, *parameters);
  return encoder;
}

}  // namespace topiccomment::detail
