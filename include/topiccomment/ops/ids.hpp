#pragma once

#include <cstdint>
#include <span>

namespace topiccomment {

/// Numbers on the host: word ids, or rows of a matrix.
using Ids = std::span<const std::uint32_t>;

}  // namespace topiccomment
