#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/nn/lstm.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/concat.hpp"
#include "topiccomment/ops/dropout.hpp"

namespace topiccomment {

namespace detail {
inline constexpr std::size_t most_lstm_layers = 8;
}  // namespace detail

/// The state of each layer of a stack. Those past its depth are empty.
template <std::floating_point T>
using StackState = std::array<LstmState<T>, detail::most_lstm_layers>;

/// LSTM layers in the style of GNMT (Wu et al., 2016): dropout before each, and a residual
/// connection round each but the first. A bidirectional first layer gives half of its units to each
/// direction, so that its state is as wide as the others'.
template <Device D>
class LstmStack {
 public:
  using T = Scalar<D>;

  struct Settings {
    std::size_t inputs;
    std::size_t units;
    std::size_t layers = 1;
    double dropout = 0;
    bool bidirectional = false;
  };

  struct Result {
    Variable<T> outputs;  ///< A row for each input row.
    StackState<T> last;   ///< A row for each sequence.
  };

  /// Throws ArgumentError unless there are from 1 to 8 layers.
  LstmStack(Parameters<D>& parameters, const std::string& name, const Settings& settings)
      : dropout_(settings.dropout) {
    detail::require(settings.layers >= 1 && settings.layers <= detail::most_lstm_layers,
                    "layers must be from 1 to ", detail::most_lstm_layers, ", not ",
                    settings.layers);
    const std::size_t backward_units = settings.bidirectional ? settings.units / 2 : 0;
    layers_.emplace_back(parameters, name + ".0",
                         Shape{settings.inputs, settings.units - backward_units});
    if (settings.bidirectional) {
      backward_.emplace(parameters, name + ".backward", Shape{settings.inputs, backward_units},
                        Direction::backward);
    }
    while (layers_.size() < settings.layers) {
      layers_.emplace_back(parameters, detail::join(name, '.', layers_.size()),
                           Shape{settings.units, settings.units});
    }
  }

  /// Starts from `initial`, or from zeros, as a bidirectional stack must. Throws as Lstm does.
  Result operator()(Tape<D>& tape, Variable<T> inputs, const Sequences& sequences,
                    const StackState<T>* initial = nullptr) const {
    Result result{inputs, {}};
    for (std::size_t l = 0; l < layers_.size(); ++l) {
      const Variable<T> kept = dropout(tape, result.outputs, dropout_);
      auto layer = layers_[l](tape, kept, sequences, initial != nullptr ? &(*initial)[l] : nullptr);
      if (l == 0 && backward_) {
        const auto other = (*backward_)(tape, kept, sequences);
        layer = {concat(tape, layer.outputs, other.outputs),
                 {concat(tape, layer.last.hidden, other.last.hidden),
                  concat(tape, layer.last.cell, other.last.cell)}};
      }
      result.outputs = l == 0 ? layer.outputs : add(tape, result.outputs, layer.outputs);
      result.last[l] = layer.last;
    }
    return result;
  }

  /// Internal.
  Lstm<D>& first_layer() { return layers_.front(); }

 private:
  double dropout_;
  std::vector<Lstm<D>> layers_;
  std::optional<Lstm<D>> backward_;
};

}  // namespace topiccomment
