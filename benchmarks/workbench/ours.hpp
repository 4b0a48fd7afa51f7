#pragma once

// The library's own kernels, through what both of its devices offer.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "implementation.hpp"
#include "topiccomment/core/tasks.hpp"
#include "topiccomment/ops/lstm_cell.hpp"
#include "topiccomment/search/score_search.hpp"
#include "topiccomment/search/vector_index.hpp"

namespace bench {

using Product = tc::detail::MatrixProduct<float>;

inline void write_hits(const tc::detail::HitLists& lists, tc::MatrixView<tc::Hit> hits) {
  for (std::size_t q = 0; q < lists.size(); ++q) std::ranges::copy(lists[q], hits.row(q));
}

template <tc::FloatDevice D>
Call prepare_ours(const D& device, const SparseProduct& task, Arrays& /*scratch*/) {
  return [=] { device.run(tc::detail::SparseProduct<float>{task.batch, task.dense, task.result}); };
}

template <tc::FloatDevice D>
Call prepare_ours(const D& device, const SparseGradient& task, Arrays& /*scratch*/) {
  return [=] {
    device.run(tc::detail::SparseWeightGradient<float>{task.batch, task.dense, task.result});
  };
}

template <tc::FloatDevice D>
Call prepare_ours(const D& device, const TopK& task, Arrays& /*scratch*/) {
  const auto index = std::make_shared<const tc::VectorIndex<D>>(device, task.pool);
  return [=] { write_hits(index->search(task.queries, {.k = task.hits.cols}), task.hits); };
}

template <tc::FloatDevice D>
Call prepare_ours(const D& device, const ScoreSearch& task, Arrays& /*scratch*/) {
  return [=] { write_hits(tc::detail::best_rows(device, *task.indexed), task.hits); };
}

template <tc::FloatDevice D>
Call prepare_ours(const D& device, const Softmax& task, Arrays& scratch) {
  const std::size_t floats = D::decoder_scratch(task.input.shape(), task.weights.rows);
  const tc::detail::DecoderForward<float> forward{task.input,     task.weights,
                                                  task.bias,      task.targets,
                                                  task.loss.data, scratch.output(1, floats).data};
  const float* ones = scratch.copy(std::vector(task.input.rows, 1.0F));
  return [=] {
    device.run(forward);
    device.run(tc::detail::DecoderBackward<float>{forward, ones, task.input_gradient,
                                                  task.weight_gradient, task.bias_gradient.data});
  };
}

template <tc::FloatDevice D>
void multiply_gates(const D& device, const LstmStep& task, Output gates) {
  device.run(Product{task.input, task.input_weights, gates});
  device.run(Product{
      .left = task.hidden, .right = task.recurrent_weights, .result = gates, .accumulate = true});
}

template <tc::FloatDevice D>
Call prepare_ours(const D& device, const LstmStep& task, Arrays& scratch) {
  const std::size_t units = task.cell.cols;
  const auto kept = [&](std::size_t cols) { return scratch.output(task.cell.rows, cols); };
  const auto only_read = [](Input state) {
    return tc::Variable<float>{{const_cast<float*>(state.data), state.rows, state.cols}, {}};
  };
  const tc::detail::LstmCellForward<float> cell{
      {kept(4 * units), kept(5 * units), kept(5 * units), kept(5), kept(units)},
      {only_read(task.hidden), only_read(task.cell)},
      {{task.next_hidden, {}}, {task.next_cell, {}}},
      task.gain.data,
      task.shift.data};
  return [=] {
    multiply_gates(device, task, cell.record.gates);
    device.for_each_row(task.cell.shape(), cell);
  };
}

/// Kernel `T` on a device that is held to one rung. A search reads `codes`.
template <Task T, tc::FloatDevice D>
Implementation our_rung(const std::string& name, const D& device, Codes codes) {
  Implementation rung =
      implement<T>(name, Role::ours, [device](const T& task, Device& /*same*/, Arrays& scratch) {
        return prepare_ours(device, task, scratch);
      });
  rung.codes = codes;
  rung.takes_host_arrays = std::derived_from<T, TopK>;
  return rung;
}

}  // namespace bench
