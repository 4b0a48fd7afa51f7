#pragma once

// Seeded data, the same on any number of threads.

#include "data/sparse_rows.hpp"
#include "topiccomment/core/random.hpp"

namespace bench {

tc::Matrix<float> gaussian(Threads& threads, tc::Shape shape, tc::Random random, float spread = 1);

/// Gaussian vectors of length 1. With `centres`, 1.5 times one of those is added to each first.
tc::Matrix<float> unit_vectors(Threads& threads, tc::Shape shape, tc::Random random,
                               Input centres = {});

/// Counts of words that follow Zipf's law. Lengths are log-normal, with a mean of `tokens`. If
/// `ragged`, one row in three is empty and the first is 20 times as long.
SparseRows zipf_counts(Threads& threads, tc::Shape shape, std::size_t tokens, tc::Random random,
                       bool ragged = false);

}  // namespace bench
