#pragma once

// Keeps a new index from replacing an older one, where ReplaceOptions say that it may not.

#include <cstddef>
#include <filesystem>
#include <string>
#include <system_error>

#include "topiccomment/commenter/replace_options.hpp"
#include "topiccomment/index/stored_index.hpp"

namespace topiccomment::detail {

/// One that cannot be opened may be newer, or hold comments that can yet be exported.
inline std::size_t comments_in(const Path& folder) {
  std::error_code error;
  if (!std::filesystem::exists(folder / manifest_name, error) && !error) return 0;
  try {
    return StoredIndex(folder, Mapping::when_read).contents.size();
  } catch (const FileError& cause) {
    throw InputError(compose(cause.diagnostic(), "; so it is left as it was, and ",
                             Option{"ReplaceOptions::force", "true"}, " replaces it all the same"));
  }
}

/// Throws InputError unless an index of `newer` comments may replace the folder's. `removed` more
/// were taken out of it on purpose, and so are no loss.
inline void require_no_great_loss(const Path& folder, std::size_t newer,
                                  const ReplaceOptions& options, std::size_t removed = 0) {
  constexpr std::size_t fewest_to_guard = 10;
  const std::size_t older = options.force ? 0 : comments_in(folder);
  if (older == 0) return;
  const auto refuse = [&](const std::string& cause) {
    throw InputError(compose(folder.string(), " holds ", older, " comments, and ", cause,
                             ", so it is left as it was; ", Option{"ReplaceOptions::force", "true"},
                             " replaces it all the same"));
  };
  if (2 * options.skipped > options.records) {
    refuse(join("the new index would hold ", newer, " with ", options.skipped, " of ",
                options.records, " records skipped as bad"));
  }
  const std::size_t accounted_for = newer + removed;
  if (accounted_for == 0) refuse("the new index would hold 0: its input has no comment");
  if (older >= fewest_to_guard && 2 * accounted_for < older)
    refuse(join("the new index would hold ", newer, ", which is under half"));
}

}  // namespace topiccomment::detail
