#pragma once

// What topiccomment::precompiled holds of the rest of all.hpp.

#include <filesystem>
#include <span>
#include <vector>

#include "topiccomment/commenter/evaluate_linked.hpp"
#include "topiccomment/io/reply_model_file.hpp"
#include "topiccomment/models/train_further.hpp"
#include "topiccomment/precompiled/main_job.hpp"

namespace topiccomment {

TOPICCOMMENT_EXTERN template class ReplyModel<Cpu<float>>;

TOPICCOMMENT_EXTERN template ReplyModel<Cpu<float>> train_reply_model(const Cpu<float>&,
                                                                      std::span<const Article>,
                                                                      std::span<const Comment>,
                                                                      const TrainOptions&,
                                                                      const Callbacks&);
TOPICCOMMENT_EXTERN template ReplyModel<Cpu<float>> load_reply_model(const Cpu<float>&,
                                                                     const std::filesystem::path&);
TOPICCOMMENT_EXTERN template void save_model(const ReplyModel<Cpu<float>>&,
                                             const std::filesystem::path&);
TOPICCOMMENT_EXTERN template Suggestions rank(const ReplyModel<Cpu<float>>&, const Article&,
                                              std::span<const Comment>, const RankOptions&);

TOPICCOMMENT_EXTERN template Model<Cpu<float>> train_further(const Model<Cpu<float>>&,
                                                             std::span<const Article>,
                                                             std::span<const Comment>, TrainOptions,
                                                             const Callbacks&);
TOPICCOMMENT_EXTERN template ReplyModel<Cpu<float>> train_further(const ReplyModel<Cpu<float>>&,
                                                                  std::span<const Article>,
                                                                  std::span<const Comment>,
                                                                  TrainOptions, const Callbacks&);

TOPICCOMMENT_EXTERN template std::vector<EvaluationRow> evaluate(
    const std::vector<Model<Cpu<float>>>&, const Corpus&, const Corpus&, const EvaluateOptions&,
    const Callbacks&);
TOPICCOMMENT_EXTERN template std::vector<EvaluationRow> evaluate(
    const std::vector<ReplyModel<Cpu<float>>>&, const Corpus&, const Corpus&,
    const EvaluateOptions&, const Callbacks&);
TOPICCOMMENT_EXTERN template std::vector<EvaluationRow> evaluate_all(
    const std::vector<Model<Cpu<float>>>&, const std::vector<ReplyModel<Cpu<float>>>&,
    const Corpus&, const Corpus&, EvaluateOptions, const Callbacks&);

}  // namespace topiccomment
