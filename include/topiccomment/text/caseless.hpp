#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "topiccomment/text/ascii.hpp"
#include "topiccomment/text/passages.hpp"

#ifdef TOPICCOMMENT_HAS_UNICODE
#include "topiccomment/text/icu.hpp"
#endif

namespace topiccomment::detail {

/// The same for a label in any case. Without ICU, that holds only for A to Z.
inline std::string caseless(std::string_view label) {
#ifdef TOPICCOMMENT_HAS_UNICODE
  if (!std::ranges::all_of(label, ascii::is_ascii)) {
    icu::UnicodeString folded;
    normalize(case_folding(), to_utf16(label), folded);
    std::string utf8;
    return folded.toUTF8String(utf8);
  }
#endif
  return ascii_lower(std::string(label));
}

}  // namespace topiccomment::detail
