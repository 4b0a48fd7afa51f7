#pragma once

#include "topiccomment/cpu/eigen_maps.hpp"

namespace topiccomment::detail {

/// The linker keeps one copy of each inline function, so a program and the library must agree on
/// how vectors are aligned. If their -m flags make that differ, it misses this name, and says so.
template <int Alignment>
void build_with_the_m_flags_of_the_precompiled_library();

#ifdef TOPICCOMMENT_PRECOMPILED
[[gnu::used]] inline const auto same_flags =
    &build_with_the_m_flags_of_the_precompiled_library<cpu::vector_alignment>;
#endif

}  // namespace topiccomment::detail
