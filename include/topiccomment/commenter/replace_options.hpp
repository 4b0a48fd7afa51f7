#pragma once

#include <cstddef>

#include "topiccomment/core/option_table.hpp"

namespace topiccomment {

/// When a new index may take the place of an older one. By default it may not if it looks like the
/// result of an export that failed:
///
/// - it has under half as many comments, and the older one has at least ten;
/// - it has none; or
/// - over half of its input's records were skipped as bad.
///
/// Nor may it replace one that cannot be opened.
struct ReplaceOptions {
  bool force = false;
  std::size_t records = 0;  ///< How many the input had, for a caller that skips bad ones.
  std::size_t skipped = 0;  ///< How many of those it skipped.
};

template <MaybeConst<ReplaceOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.force,
         {"ReplaceOptions::force",
          "Replace an index even with one under half its size, or from mostly bad records"});
}

}  // namespace topiccomment
