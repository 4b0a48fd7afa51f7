#pragma once

// The names of settings, the same in files as for people: name_of(model_names, kind).

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "topiccomment/eval/results.hpp"
#include "topiccomment/models/settings.hpp"
#include "topiccomment/models/train_options.hpp"
#include "topiccomment/text/lexicon.hpp"
#include "topiccomment/text/weighting.hpp"

namespace topiccomment {

template <class E>
concept Enumeration = std::is_enum_v<E>;

/// Each value of an enumeration, with its name.
template <Enumeration E, std::size_t N>
using Names = std::array<std::pair<std::string_view, E>, N>;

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
inline constexpr Names<EncoderKind, 4> encoder_names{{{"mlp", EncoderKind::mlp},
                                                      {"cnn", EncoderKind::cnn},
                                                      {"lstm", EncoderKind::lstm},
                                                      {"attention", EncoderKind::attention}}};
inline constexpr Names<Prior, 2> prior_names{
    {{"conditional", Prior::conditional}, {"fixed", Prior::fixed}}};
inline constexpr Names<Decoding, 3> decoding_names{
    {{"greedy", Decoding::greedy}, {"sample", Decoding::sample}, {"beam", Decoding::beam}}};
inline constexpr Names<Gate, 2> gate_names{
    {{"sample", Gate::sample}, {"threshold", Gate::threshold}}};
inline constexpr Names<Scorer, 3> scorer_names{
    {{"hybrid", Scorer::hybrid}, {"lexical", Scorer::lexical}, {"topic", Scorer::topic}}};
inline constexpr Names<Protocol, 7> protocol_names{{{"pool", Protocol::pool},
                                                    {"unshared", Protocol::unshared},
                                                    {"candidates", Protocol::candidates},
                                                    {"generative", Protocol::generative},
                                                    {"topics", Protocol::topics},
                                                    {"replies", Protocol::replies},
                                                    {"linked", Protocol::linked}}};
inline constexpr Names<Preset, 2> preset_names{
    {{"tuned", Preset::tuned}, {"paper", Preset::paper}}};
inline constexpr Names<TokenizerKind, 2> tokenizer_names{
    {{"unicode", TokenizerKind::unicode}, {"whitespace", TokenizerKind::whitespace}}};

template <Enumeration E, std::size_t N>
std::string name_of(const Names<E, N>& names, E value) {
  return std::string(
      std::ranges::find(names, value, &std::pair<std::string_view, E>::second)->first);
}

/// Throws ArgumentError for an unknown name.
template <Enumeration E, std::size_t N>
E named(const Names<E, N>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name, &std::pair<std::string_view, E>::first);
  detail::require(found != names.end(), "this release does not know the setting '", name, "'");
  return found->second;
}

namespace detail {

inline constexpr Names<TermScheme, 3> scheme_names{
    {{"plain", TermScheme::plain}, {"tuned", TermScheme::tuned}, {"bm25", TermScheme::bm25}}};
inline constexpr Names<Weighting, 3> weighting_names{{{"counts", Weighting::counts},
                                                      {"log_counts", Weighting::log_counts},
                                                      {"tf_idf", Weighting::tf_idf}}};
inline constexpr Names<Representation, 3> representation_names{
    {{"unit_mean", Representation::posterior_mean},
     {"hidden", Representation::hidden},
     {"word_vectors", Representation::word_vectors}}};

}  // namespace detail
}  // namespace topiccomment
