// The templates that the headers of precompiled/ name, compiled once.

#define TOPICCOMMENT_EXTERN
#include "topiccomment/all.hpp"

namespace topiccomment::detail {

template <int Alignment>
void build_with_the_m_flags_of_the_precompiled_library() {}

template void build_with_the_m_flags_of_the_precompiled_library<cpu::vector_alignment>();

}  // namespace topiccomment::detail
