#pragma once

// The names of the settings that only files hold.

#include "topiccomment/core/names.hpp"
#include "topiccomment/models/settings.hpp"
#include "topiccomment/text/lexicon.hpp"
#include "topiccomment/text/weighting.hpp"

namespace topiccomment::detail {

inline constexpr Names<TermScheme, 3> scheme_names{
    {{"plain", TermScheme::plain}, {"tuned", TermScheme::tuned}, {"bm25", TermScheme::bm25}}};
inline constexpr Names<Weighting, 3> weighting_names{{{"counts", Weighting::counts},
                                                      {"log_counts", Weighting::log_counts},
                                                      {"tf_idf", Weighting::tf_idf}}};
inline constexpr Names<Representation, 3> representation_names{
    {{"unit_mean", Representation::posterior_mean},
     {"hidden", Representation::hidden},
     {"word_vectors", Representation::word_vectors}}};

}  // namespace topiccomment::detail
