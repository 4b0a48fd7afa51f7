#pragma once

// The state of a search for replies. It stays on the device, so that no step waits for the host.

#include <cstdint>

#include "topiccomment/models/reply/word_choice.hpp"
#include "topiccomment/text/reply_vocabulary.hpp"

namespace topiccomment::detail {

/// The last word of a beginning of a reply. Zeros are an empty slot.
struct Link {
  bool used = false;
  std::uint32_t word = 0;
  std::uint32_t parent = 0;  ///< Its slot at the step before.
  std::uint32_t row = 0;     ///< Of the decoder's state that it goes on from.
  float score = 0;
  float gate = 0;
};

/// Where a whole reply's last word is.
struct Ending {
  bool used = false;
  std::uint32_t length = 0;
  std::uint32_t slot = 0;
  float score = 0;
};

/// Sample s has the `width` slots from s x width. Row t of `trail` has the beginnings of t words.
/// The decoder's rows are the slots of the samples that are still going.
struct Beams {
  MatrixView<Link> trail;
  MatrixView<Ending> endings;  ///< A row for each sample, best first.
  std::size_t width;
  const std::uint32_t* slots = nullptr;  ///< For each of the decoder's rows.
  std::uint32_t length = 0;              ///< Of the beginnings that this step extends.

  TOPICCOMMENT_HOST_DEVICE const Link& link(std::size_t row) const {
    return trail(length, slots[row]);
  }
  TOPICCOMMENT_HOST_DEVICE std::size_t sample(std::size_t row) const { return slots[row] / width; }
};

/// Gives each of the decoder's rows its word's vector, or the state that it goes on from.
struct FollowLinks {
  Beams beams;
  bool by_word;
  MatrixView<const float> from;
  MatrixView<float> to;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const Link& link = beams.link(row);
    const float* source = from.row(by_word ? link.word : link.row);
    each_column(lanes, to.cols,
                [=, target = to.row(row)](std::size_t c) { target[c] = source[c]; });
  }
};

/// Keeps the best of the words that one sample's rows offer.
struct ExtendBeams {
  Beams beams;
  MatrixView<const Offer> offers;  ///< Each row's are best first, so they need only be merged.
  std::uint32_t* taken;            ///< Space for a number for each row.

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t going) const {
    const std::size_t first = going * beams.width;
    const std::size_t end = first + beams.width;
    Ending* whole = beams.endings.row(beams.sample(first));
    Link* next = &beams.trail(beams.length + 1, beams.slots[first]);
    for (std::size_t row = first; row < end; ++row) taken[row] = 0;

    for (std::size_t pick = 0; pick < beams.width; ++pick) {
      std::size_t best = end;
      for (std::size_t row = first; row < end; ++row) {
        if (has_offer(row) && (best == end || offer(row).score > offer(best).score)) best = row;
      }
      // Scores only fall as a reply grows, so one below enough whole replies is lost.
      const Ending& worst = whole[beams.endings.cols - 1];
      if (best == end || (worst.used && offer(best).score <= worst.score)) return;
      const Offer& chosen = offer(best);
      ++taken[best];
      if (chosen.word == Special::end) {
        insert({true, beams.length, beams.slots[best], chosen.score}, whole);
      } else {
        *next++ = {true,         chosen.word, beams.slots[best], static_cast<std::uint32_t>(best),
                   chosen.score, chosen.gate};
      }
    }
  }

  TOPICCOMMENT_HOST_DEVICE const Offer& offer(std::size_t row) const {
    return offers(row, taken[row]);
  }

  TOPICCOMMENT_HOST_DEVICE bool has_offer(std::size_t row) const {
    return beams.link(row).used && taken[row] < offers.cols && offer(row).word != Offer::none;
  }

  TOPICCOMMENT_HOST_DEVICE void insert(const Ending& ending, Ending* whole) const {
    std::size_t place = beams.endings.cols - 1;
    for (; place > 0 && (!whole[place - 1].used || whole[place - 1].score < ending.score); --place)
      whole[place] = whole[place - 1];
    whole[place] = ending;
  }
};

}  // namespace topiccomment::detail
