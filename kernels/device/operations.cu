// Gives each task its kernels, and compiles each operation's formula for the GPU.

#include "../adam.cuh"
#include "../batch_norm.cuh"
#include "../decoder.cuh"
#include "../sparse_product.cuh"
#include "../word_choice.cuh"
#include "context.cuh"
#include "topiccomment/models/reply/next_words.hpp"
#include "topiccomment/models/reply/word_probabilities.hpp"
#include "topiccomment/models/trainer.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/add_at.hpp"
#include "topiccomment/ops/add_bias.hpp"
#include "topiccomment/ops/add_scaled.hpp"
#include "topiccomment/ops/at_least.hpp"
#include "topiccomment/ops/attention.hpp"
#include "topiccomment/ops/batch_norm.hpp"
#include "topiccomment/ops/batched_dot.hpp"
#include "topiccomment/ops/concat.hpp"
#include "topiccomment/ops/cross_entropy.hpp"
#include "topiccomment/ops/dropout.hpp"
#include "topiccomment/ops/exp.hpp"
#include "topiccomment/ops/gated_softmax_loss.hpp"
#include "topiccomment/ops/gather_columns.hpp"
#include "topiccomment/ops/gaussian_kl.hpp"
#include "topiccomment/ops/in_batch_loss.hpp"
#include "topiccomment/ops/layer_norm.hpp"
#include "topiccomment/ops/lstm.hpp"
#include "topiccomment/ops/masked_fill.hpp"
#include "topiccomment/ops/mean.hpp"
#include "topiccomment/ops/mixture_loss.hpp"
#include "topiccomment/ops/multiply.hpp"
#include "topiccomment/ops/mutual_angular.hpp"
#include "topiccomment/ops/sigmoid.hpp"
#include "topiccomment/ops/sigmoid_loss.hpp"
#include "topiccomment/ops/softmax_loss.hpp"
#include "topiccomment/ops/sparse_product.hpp"
#include "topiccomment/ops/tanh.hpp"
#include "topiccomment/ops/transpose.hpp"
#include "topiccomment/ops/unit_rows.hpp"
#include "topiccomment/ops/window_max.hpp"

namespace topiccomment {
namespace detail::cuda {
namespace {

void compute(Context& context, const MatrixProduct<float>& task) { context.multiply(task); }
void compute(Context& context, const BatchNormForward<float>& task) {
  batch_norm(context.stream(), task);
}
void compute(Context& context, const BatchNormBackward<float>& task) {
  batch_norm(context.stream(), task);
}
void compute(Context& context, const AdamUpdate<float>& task) { adam(context.stream(), task); }
void compute(Context& context, const AdamRowUpdate<float>& task) { adam(context.stream(), task); }

void compute(Context& context, const SparseProduct<float>& task) {
  sparse_times_dense(context.stream(), {task.batch.by_document, task.weight, task.result},
                     context.tuning.sparse);
}

void compute(Context& context, const SparseWeightGradient<float>& task) {
  sparse_times_dense(context.stream(),
                     {task.batch.by_word, task.upstream, task.result, task.batch.touched.count},
                     context.tuning.sparse);
}

void compute(Context& context, const DecoderForward<float>& task) {
  const DecoderScratch scratch(task);
  context.multiply({.left = task.input,
                    .right = task.weight,
                    .result = scratch.logits,
                    .transpose_right = true});
  for_each_row(context.stream(), scratch.logits.shape(), DecoderLossRow{task, scratch});
}

void compute(Context& context, const DecoderBackward<float>& task) {
  const DecoderForward<float>& forward = task.forward;
  const DecoderScratch scratch(forward);
  const MatrixView<const float> gradient = scratch.logits;
  for_each_row(context.stream(), gradient.shape(),
               DecoderGradientRow{forward.targets.by_document, task.upstream, scratch});
  if (task.bias_gradient != nullptr)
    for_each(context.stream(), gradient.cols, AddColumnSum{gradient, task.bias_gradient});
  context.multiply({.left = gradient,
                    .right = forward.weight,
                    .result = task.input_gradient,
                    .accumulate = true});
  context.multiply({.left = gradient,
                    .right = forward.input,
                    .result = task.weight_gradient,
                    .transpose_left = true,
                    .accumulate = true});
}

}  // namespace
}  // namespace detail::cuda

template <Plain Task>
void Cuda::run(const Task& task) const {
  const auto turn = context_->take_turn();
  detail::cuda::compute(*context_, task);
}

template void Cuda::run(const detail::MatrixProduct<float>&) const;
template void Cuda::run(const detail::SparseProduct<float>&) const;
template void Cuda::run(const detail::SparseWeightGradient<float>&) const;
template void Cuda::run(const detail::BatchNormForward<float>&) const;
template void Cuda::run(const detail::BatchNormBackward<float>&) const;
template void Cuda::run(const detail::DecoderForward<float>&) const;
template void Cuda::run(const detail::DecoderBackward<float>&) const;
template void Cuda::run(const detail::AdamUpdate<float>&) const;
template void Cuda::run(const detail::AdamRowUpdate<float>&) const;

template void Cuda::for_each(std::size_t, const detail::SetToOne<float>&) const;
template void Cuda::for_each(std::size_t, const detail::TanhForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::TanhBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::SampleForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::SampleBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::MeanBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddScaledForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddScaledBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddToTotals<float>&) const;
template void Cuda::for_each(std::size_t, const detail::FloorForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::FloorBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddMultiple<float>&) const;
template void Cuda::for_each_row(Shape, const detail::MixtureForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::MixtureBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::SigmoidLossForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::SigmoidLossBackward<float>&) const;

template void Cuda::for_each(std::size_t, const detail::BatchNormGain<float>&) const;
template void Cuda::for_each_row(Shape, const detail::BatchNormInference<float>&) const;
template void Cuda::for_each_row(Shape, const detail::AddKept<float>&) const;
template void Cuda::for_each_row(Shape, const detail::SoftmaxForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::SoftmaxBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::SoftmaxLossForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::SoftmaxLossBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::KlForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::KlBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::DotForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::DotBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::MeanForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::BiasForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::UnitForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::UnitBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::InBatchForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::InBatchBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::WindowMaxForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::WindowMaxBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::ConcatForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::ConcatBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::GatherBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::AddToRows<float>&) const;
template void Cuda::for_each_row(Shape, const detail::SumRuns<float>&) const;
template void Cuda::for_each_row(Shape, const detail::LstmCellForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::LstmCellBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::AttentionForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::AttentionBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::GatedSoftmaxForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::GatedSoftmaxBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::AngularForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::AngularBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::SquaresOfRow<float>&) const;
template void Cuda::for_each_row(Shape, const detail::ClippingFactor<float>&) const;
template void Cuda::for_each_row(Shape, const detail::GatherColumnsForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::GatherColumnsBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddAtForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddAtBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::ExpForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::SigmoidForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::SigmoidBackward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddProduct<float>&) const;
template void Cuda::for_each(std::size_t, const detail::AddTransposed<float>&) const;
template void Cuda::for_each(std::size_t, const detail::MaskedFillForward<float>&) const;
template void Cuda::for_each(std::size_t, const detail::MaskedFillBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::CrossEntropyForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::CrossEntropyBackward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::LayerNormForward<float>&) const;
template void Cuda::for_each_row(Shape, const detail::LayerNormBackward<float>&) const;

template void Cuda::for_each_row(Shape, const detail::FollowLinks&) const;
template void Cuda::for_each_row(Shape, const detail::AnswerInFloat<detail::NextWords>&) const;
template void Cuda::for_each_row(Shape,
                                 const detail::AnswerInFloat<detail::WordProbabilities>&) const;
template void Cuda::for_each(std::size_t, const detail::ExtendBeams&) const;

}  // namespace topiccomment
