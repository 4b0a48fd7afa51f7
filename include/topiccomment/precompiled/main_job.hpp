#pragma once

// What topiccomment::precompiled holds of topiccomment.hpp. Its users read each line as `extern`,
// and so compile none of it; src/templates.cpp reads the same lines without.

#include <filesystem>
#include <istream>
#include <span>
#include <string>

#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/io/read_records.hpp"
#include "topiccomment/precompiled/same_flags.hpp"

#ifndef TOPICCOMMENT_EXTERN
#define TOPICCOMMENT_EXTERN extern
#endif

namespace topiccomment {

TOPICCOMMENT_EXTERN template class BasicCommenter<Cpu<float>>;
TOPICCOMMENT_EXTERN template class IndexWriter<Cpu<float>>;
TOPICCOMMENT_EXTERN template class Model<Cpu<float>>;

TOPICCOMMENT_EXTERN template Model<Cpu<float>> train_model(const Cpu<float>&,
                                                           std::span<const Article>,
                                                           std::span<const Comment>,
                                                           const TrainOptions&, const Callbacks&);
TOPICCOMMENT_EXTERN template Model<Cpu<float>> load_model(const Cpu<float>&,
                                                          const std::filesystem::path&);
TOPICCOMMENT_EXTERN template void save_model(const Model<Cpu<float>>&,
                                             const std::filesystem::path&);
TOPICCOMMENT_EXTERN template IndexSummary reindex(const Model<Cpu<float>>&,
                                                  const std::filesystem::path&, const Callbacks&);
TOPICCOMMENT_EXTERN template Suggestions rank(const Model<Cpu<float>>&, const Article&,
                                              std::span<const Comment>, const RankOptions&);

namespace detail {

TOPICCOMMENT_EXTERN template std::size_t read_stream(std::istream&, const std::string&,
                                                     const TakeRecord&, ReadState&, const Path&);
TOPICCOMMENT_EXTERN template std::size_t read_path(const Path&, const TakeRecord&, ReadState&);

}  // namespace detail
}  // namespace topiccomment
