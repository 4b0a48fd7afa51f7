#pragma once

// From the decoder's outputs to the logits that a WordJob works on.

#include <cmath>
#include <type_traits>
#include <variant>

#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/core/word_job.hpp"
#include "topiccomment/models/reply/reply_network.hpp"

namespace topiccomment::detail {

/// What the gate does to a row's softmax.
struct GatedWords {
  MatrixView<const float> logits;  ///< What an open gate adds, if anything.
  std::size_t if_open;             ///< How many words compete,
  std::size_t if_shut;             ///< of the first ones.

  TOPICCOMMENT_HOST_DEVICE WordRow row(std::size_t owner, bool open) const {
    if (!open) return {if_shut, nullptr};
    return {if_open, logits.cols > 0 ? logits.row(owner) : nullptr};
  }
};

/// One row's, in float.
struct FloatLogits {
  float* values;
  std::size_t words;

  TOPICCOMMENT_HOST_DEVICE float exact(std::size_t word) const { return values[word]; }

  TOPICCOMMENT_HOST_DEVICE float log_sum(Lanes auto lanes) const {
    const float peak = largest(lanes, values, words);
    return peak + std::log(sum_columns(lanes, words, [=, x = values](std::size_t w) {
             return quick_exp(x[w] - peak);
           }));
  }
};

template <WordJob Job>
struct AnswerInFloat {
  MatrixView<float> products;  ///< h V, which becomes the logits.
  const float* bias;
  Job job;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const WordRow wanted = job.ask(row);
    if (wanted.words == 0) return;
    float* x = products.row(row);
    const auto add = [=](const float* more) {
      each_column(lanes, wanted.words, [=](std::size_t w) { x[w] += more[w]; });
    };
    add(bias);
    if (wanted.added != nullptr) add(wanted.added);
    job.answer(row, FloatLogits{x, wanted.words}, lanes);
  }
};

/// The CPU's rows are quickest through a screen, and a part of them on each thread. A GPU takes all
/// at once, in float.
template <class D>
concept ScreensWords = requires(const D& device, MatrixView<const float> weights) {
  device.word_screen(weights, weights.data);
};

/// A trained network's. That must outlive it, and no longer change.
template <FloatDevice D>
class OutputLayer {
 public:
  explicit OutputLayer(const ReplyNetwork<D>& network)
      : network_(network), screen_(screen_of(network)) {}

  const ReplyNetwork<D>& network() const { return network_; }

  /// The job gets every logit in float.
  template <WordJob Job>
  void in_float(Tape<D>& tape, Variable<float> hidden, const Job& job) const {
    const MatrixView<const float> weights = network_.word_weights();
    const MatrixView<float> products = tape.matrix({hidden.rows(), weights.cols});
    tape.device().run(MatrixProduct<float>{hidden.value, weights, products});
    tape.device().for_each_row(products.shape(),
                               AnswerInFloat<Job>{products, network_.word_bias().data, job});
  }

  /// For a job that needs only the likeliest word, or the softmax's sum.
  template <WordJob Job>
  void screened(Tape<D>& tape, Variable<float> hidden, const Job& job) const {
    if constexpr (ScreensWords<D>) {
      screen_.run(hidden.value, tape.matrix(screen_.scratch()), job);
    } else {
      in_float(tape, hidden, job);
    }
  }

  /// Calls `work(first, count)` on parts of at most `most` items, perhaps from several threads.
  template <std::invocable<std::size_t, std::size_t> Work>
  void in_parts(std::size_t items, std::size_t most, const Work& work) const {
    ThreadPool& threads = network_.device().host_threads();
    if constexpr (ScreensWords<D>) {
      constexpr std::size_t fewest = 4;  // a thread reads all the weights, however few its rows
      const std::size_t share =
          std::min(most, std::max(fewest, ceil_div(items, threads.threads())));
      threads.for_tiles(items, share, [&](Tile tile) { work(tile.begin, tile.size()); });
    } else {
      for (std::size_t first = 0; first < items; first += most)
        work(first, std::min(most, items - first));
    }
  }

 private:
  static auto screen_of(const ReplyNetwork<D>& network) {
    if constexpr (ScreensWords<D>) {
      return network.device().word_screen(network.word_weights(), network.word_bias().data);
    } else {
      return std::monostate{};
    }
  }

  const ReplyNetwork<D>& network_;
  decltype(screen_of(std::declval<const ReplyNetwork<D>&>())) screen_;
};

}  // namespace topiccomment::detail
