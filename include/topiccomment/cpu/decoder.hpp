#pragma once

// The vocabulary softmax with its loss: most of a training step. Logits are held word by word
// (words x documents), so that a sum over the vocabulary is a plain sum of rows, and are made a
// tile of words at a time, so that each is exponentiated, or turned into its gradient and
// multiplied twice, while it is still in the cache.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cpu/block_product.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/eigen_maps.hpp"
#include "topiccomment/cpu/prefetch.hpp"
#include "topiccomment/cpu/softmax_tile.hpp"

namespace topiccomment::detail::cpu {

/// Where each intermediate lies in the scratch: rows of `stride` elements, one a document.
struct DecoderLayout {
  static constexpr std::size_t tile_words = 96;
  static constexpr std::size_t most_parts = 16;

  DecoderLayout(Shape input, std::size_t word_count)
      : topics(input.cols),
        words(word_count),
        // An odd number of cache lines, or a column's elements would all share a few cache sets.
        stride(16 * (ceil_div(input.rows, 16) | 1)),
        tiles(ceil_div(words, tile_words)),
        part_words(tile_words * ceil_div(tiles, most_parts)) {}

  std::size_t exponential(std::size_t word) const { return word * stride; }
  std::size_t tile_peak(std::size_t tile) const { return exponential(words) + tile * stride; }
  std::size_t tile_sum(std::size_t tile) const { return tile_peak(tiles) + tile * stride; }
  std::size_t log_normaliser() const { return tile_sum(tiles); }
  std::size_t length() const { return log_normaliser() + stride; }
  std::size_t transposed_input() const { return length() + stride; }
  std::size_t part_gradient(std::size_t part) const {
    return transposed_input() + (1 + part) * topics * stride;
  }
  std::size_t size() const { return part_gradient(most_parts); }

  std::size_t topics;
  std::size_t words;
  std::size_t stride;
  std::size_t tiles;
  std::size_t part_words;  ///< Each part of the vocabulary sums its own input gradient.
};

template <std::floating_point T>
class DecoderPass {
 public:
  DecoderPass(Context& context, const DecoderForward<T>& task)
      : context_(context), task_(task), layout_(task.input.shape(), task.weight.rows) {}

  void forward() const {
    as_matrix(at(layout_.transposed_input()), {layout_.topics, documents()}, layout_.stride) =
        as_matrix(task_.input).transpose();
    context_.threads.for_tiles(layout_.words, layout_.part_words, [&](Tile part) {
      for_each_tile(part, [&](Tile tile) { exponentiate(tile); });
    });
    context_.threads.for_tiles(documents(), 16, [&](Tile tile) {
      normalise(tile);
      for (std::size_t d = tile.begin; d < tile.end; ++d) write_loss(d);
    });
  }

  void backward(const DecoderBackward<T>& task) const {
    const auto part_gradient = [&](std::size_t part) {
      return as_matrix(at(layout_.part_gradient(part)), {layout_.topics, documents()},
                       layout_.stride);
    };
    context_.threads.for_tiles(layout_.words, layout_.part_words, [&](Tile part) {
      part_gradient(part.index).setZero();
      for_each_tile(part, [&](Tile tile) {
        overwrite_with_gradient(tile, task.upstream, task.bias_gradient);
        propagate(tile, task, at(layout_.part_gradient(part.index)));
      });
    });
    for (std::size_t part = 1; part * layout_.part_words < layout_.words; ++part) {
      part_gradient(0) += part_gradient(part);
    }
    as_matrix(task.input_gradient) += part_gradient(0).transpose();
  }

 private:
  std::size_t documents() const { return task_.input.rows; }
  T* at(std::size_t offset) const { return task_.scratch + offset; }
  auto row(std::size_t offset) const { return as_array(at(offset), documents()); }

  template <std::invocable<Tile> Body>
  static void for_each_tile(Tile part, const Body& body) {
    constexpr std::size_t size = DecoderLayout::tile_words;
    for (std::size_t word = part.begin; word < part.end; word += size) {
      body(Tile{word, std::min(part.end, word + size), word / size, part.worker});
    }
  }

  std::size_t weight_bytes(Tile tile) const { return tile.size() * layout_.topics * sizeof(T); }

  LogitTile<T> logits(Tile tile) const {
    return {at(layout_.exponential(tile.begin)), tile.size(), documents(), layout_.stride};
  }

  void exponentiate(Tile tile) const {
    // The products read six rows side by side, which the processor does not see coming.
    prefetch(task_.weight.row(tile.begin), weight_bytes(tile));
    multiply_add<T>(context_.instructions, {task_.weight.row(tile.begin), layout_.topics, 1,
                                            at(layout_.transposed_input()), layout_.stride,
                                            at(layout_.exponential(tile.begin)), layout_.stride,
                                            tile.size(), documents(), layout_.topics, true});
    if (const T* drops = task_.own_word_drops) {
      for_each_target(tile, [&](std::uint32_t word, std::uint32_t document, T /*count*/) {
        at(layout_.exponential(word))[document] -= drops[word];
      });
    }
    run_floats(context_.instructions, Exponentiate<T>{logits(tile), task_.bias + tile.begin,
                                                      at(layout_.tile_peak(tile.index)),
                                                      at(layout_.tile_sum(tile.index))});
  }

  /// Joins the tiles' peaks and sums into log sum exp over the whole vocabulary.
  void normalise(Tile some_documents) const {
    const auto part = [&](std::size_t offset) {
      return as_array(at(offset) + some_documents.begin, some_documents.size());
    };
    auto peak = part(layout_.log_normaliser());
    auto sum = part(layout_.length());
    peak = part(layout_.tile_peak(0));
    sum.setZero();
    for (std::size_t t = 1; t < layout_.tiles; ++t) peak = peak.max(part(layout_.tile_peak(t)));
    for (std::size_t t = 0; t < layout_.tiles; ++t) {
      sum += part(layout_.tile_sum(t)) * (part(layout_.tile_peak(t)) - peak).exp();
    }
    peak += sum.log();
  }

  /// The few logits that the loss needs are cheaper to make again than to keep.
  void write_loss(std::size_t document) const {
    const CsrView<T> targets = task_.targets.by_document;
    const auto input = as_array(task_.input.row(document), layout_.topics);
    const T log_normaliser = at(layout_.log_normaliser())[document];
    T loss = 0;
    T length = 0;
    for (std::size_t i = targets.offsets[document]; i < targets.offsets[document + 1]; ++i) {
      const std::uint32_t w = targets.indices[i];
      T logit = (input * as_array(task_.weight.row(w), layout_.topics)).sum() + task_.bias[w];
      if (task_.own_word_drops != nullptr) logit -= task_.own_word_drops[w];
      loss += targets.values[i] * (log_normaliser - logit);
      length += targets.values[i];
    }
    task_.loss[document] = loss;
    at(layout_.length())[document] = length;
  }

  /// d loss / d logit = length x probability - count, times the gradient from above.
  void overwrite_with_gradient(Tile tile, const T* upstream, T* bias_gradient) const {
    auto factor = row(layout_.tile_peak(tile.index));
    factor = (factor - row(layout_.log_normaliser())).exp() * row(layout_.length()) *
             as_array(upstream, documents());
    run_floats(context_.instructions,
               ScaleColumns<T>{logits(tile), factor.data(),
                               bias_gradient != nullptr ? bias_gradient + tile.begin : nullptr});

    for_each_target(tile, [&](std::uint32_t word, std::uint32_t document, T count) {
      const T share = count * upstream[document];
      at(layout_.exponential(word))[document] -= share;
      if (bias_gradient != nullptr) bias_gradient[word] -= share;
    });
  }

  /// Calls `visit(word, document, count)` for the targets among a tile's words.
  template <std::invocable<std::uint32_t, std::uint32_t, T> Visit>
  void for_each_target(Tile tile, const Visit& visit) const {
    const CsrView<T> targets = task_.targets.by_word;
    const std::span words(task_.targets.touched.ids, *task_.targets.touched.count);
    const auto first = std::lower_bound(words.begin(), words.end(), tile.begin) - words.begin();
    for (auto t = static_cast<std::size_t>(first); t < words.size() && words[t] < tile.end; ++t) {
      for (std::size_t i = targets.offsets[t]; i < targets.offsets[t + 1]; ++i)
        visit(words[t], targets.indices[i], targets.values[i]);
    }
  }

  void propagate(Tile tile, const DecoderBackward<T>& task, T* transposed_input_gradient) const {
    const std::size_t topics = layout_.topics;
    const T* logit_gradient = at(layout_.exponential(tile.begin));

    read_through<2>({task_.weight.row(tile.begin), task.weight_gradient.row(tile.begin)},
                    weight_bytes(tile));
    multiply_add<T>(context_.instructions, {logit_gradient, layout_.stride, 1, task_.input.data,
                                            topics, task.weight_gradient.row(tile.begin), topics,
                                            tile.size(), topics, documents()});
    multiply_add<T>(context_.instructions,
                    {task_.weight.row(tile.begin), 1, topics, logit_gradient, layout_.stride,
                     transposed_input_gradient, layout_.stride, topics, documents(), tile.size()});
  }

  Context& context_;
  const DecoderForward<T>& task_;
  DecoderLayout layout_;
};

template <std::floating_point T>
void compute(Context& context, const DecoderForward<T>& task) {
  DecoderPass<T>(context, task).forward();
}

template <std::floating_point T>
void compute(Context& context, const DecoderBackward<T>& task) {
  DecoderPass<T>(context, task.forward).backward(task);
}

}  // namespace topiccomment::detail::cpu
