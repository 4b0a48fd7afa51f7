#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "topiccomment/cpu/prefetch.hpp"
#include "topiccomment/cpu/search/coded_query.hpp"
#include "topiccomment/cpu/search/sketch_view.hpp"

// The screen reads a block across dozens of dimensions, and memory is only quick along a few runs.
// So codes are brought to the cache ahead of it, in the order that they lie.
namespace topiccomment::detail::cpu {

/// For one query: its terms' codes, from `block` to the end of its panel or to block `end`.
inline void read_panel(const SketchView& sketch, std::size_t block, std::size_t end,
                       std::span<const QueryTerm> terms) {
  const std::size_t blocks = std::min(end, round_up(block + 1, sketch.panel_blocks())) - block;
  const std::uint8_t* codes = sketch.codes + sketch.offset(block);
  for (std::size_t t = 0; t < terms.size(); t += 2) {
    std::array<const void*, 8> runs;
    for (std::size_t i = 0; i < runs.size(); ++i)
      runs[i] = codes + terms[std::min(t + i / 4, terms.size() - 1)].offsets[i % 4];
    read_through(runs, blocks * SketchView::block_rows);
  }
}

/// For a batch, which needs every dimension: the next block, and a block's worth of the next panel.
/// Each query asks for a part, since all at once would stall the products.
class BatchPrefetch {
 public:
  BatchPrefetch(const SketchView& sketch, std::size_t block, std::size_t queries)
      : block_(sketch.codes + sketch.offset(std::min(block + 1, sketch.blocks() - 1))),
        panel_(sketch.codes + std::min(block + sketch.panel_blocks(), sketch.blocks() - 1) *
                                  sketch.dimensions() * rows),
        stride_(sketch.stride()),
        dimensions_(sketch.dimensions()),
        part_(ceil_div(dimensions_, queries)) {}

  TOPICCOMMENT_INLINE void next_part() {
    for (const std::size_t end = std::min(dimensions_, done_ + part_); done_ < end; ++done_) {
      prefetch(panel_ + done_ * rows, rows);
      prefetch(block_ + done_ * stride_, rows);
    }
  }

 private:
  static constexpr std::size_t rows = SketchView::block_rows;

  const std::uint8_t* block_;
  const std::uint8_t* panel_;
  std::size_t stride_, dimensions_, part_;
  std::size_t done_ = 0;
};

}  // namespace topiccomment::detail::cpu
