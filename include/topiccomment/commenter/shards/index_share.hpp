#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/distributed/gather_results.hpp"
#include "topiccomment/index/snapshot.hpp"
#include "topiccomment/index/stored_index.hpp"

namespace topiccomment::detail {

/// Cuts `sizes` into runs so that the largest is as small as can be. Returns where each run starts,
/// and then their end. The last runs may be empty.
inline std::vector<std::size_t> cut_evenly(std::span<const std::size_t> sizes, std::size_t runs) {
  const auto filled_to = [&](std::size_t limit) {
    std::vector<std::size_t> starts{0};
    for (std::size_t end = 0; starts.size() <= runs; starts.push_back(end)) {
      for (std::size_t room = limit; end < sizes.size() && sizes[end] <= room; ++end)
        room -= sizes[end];
    }
    return starts;
  };
  std::size_t enough = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
  for (std::size_t least = 0; least < enough;) {
    const std::size_t middle = std::midpoint(least, enough);
    if (filled_to(middle).back() == sizes.size()) {
      enough = middle;
    } else {
      least = middle + 1;
    }
  }
  return filled_to(enough);
}

/// One rank's run of the segments of an index folder that any process may change. Rank 0 alone
/// reads the manifest, so all hold the index of one moment.
template <Device D>
class IndexShare {
 public:
  IndexShare(const D& device, Path folder, std::string model_fingerprint, Team team)
      : device_(device),
        folder_(std::move(folder)),
        model_(std::move(model_fingerprint)),
        team_(std::move(team)),
        snapshot_(std::make_unique<Snapshot<D>>(device, IndexContents{})) {}

  /// Every rank must call it, and the result lasts until the next call. Throws FileError on all.
  const Snapshot<D>& now() {
    while (true) {
      SharedBytes newer;
      const std::string plan =
          gather_results(team_, [&](MessageWriter& message) {
            if (!team_.leads() || (held_.owner && is_current_manifest(folder_, held_))) return;
            newer = map_manifest(folder_);
            write_plan(as_text(newer.bytes), message);
          }).front();
      if (plan.empty()) return *snapshot_;
      try {
        std::unique_ptr<Snapshot<D>> mine;
        together(team_, [&] { mine = follow_plan(MessageReader(plan)); });
        snapshot_ = std::move(mine);
        has_opened_ = true;
        held_ = newer;
        return *snapshot_;
      } catch (const FileError&) {
        // Otherwise a writer came between the manifest and its segments.
        if (all_agree(team_, is_current_manifest(folder_, newer))) throw;
      }
    }
  }

 private:
  void write_plan(std::string_view manifest, MessageWriter& plan) const {
    std::vector<std::size_t> sizes;
    for (const Manifest::Entry& entry : Manifest(manifest, folder_).segments) {
      std::error_code missing;  // the rank that gets it names the cause
      const auto size =
          std::filesystem::file_size(folder_ / segment_name(entry.fingerprint), missing);
      sizes.push_back(missing ? 0 : size);
      for (const CommentFileEntry& file : entry.comments) sizes.back() += file.bytes;
    }
    plan.text(manifest);
    plan.values<std::size_t>(cut_evenly(sizes, team_.size()));
  }

  std::unique_ptr<Snapshot<D>> follow_plan(MessageReader plan) const {
    const Manifest manifest(plan.text(), folder_);
    const PartOpener opener(folder_, Mapping::at_once, snapshot_->latest());
    // Under another model a comment may lie in any segment, so each rank then opens them all.
    if (has_opened_ && manifest.model != model_) {
      return std::make_unique<Snapshot<D>>(device_, snapshot_->contents(), snapshot_.get(),
                                           opener.open(manifest));
    }
    require_same_model(folder_, manifest.model, model_);
    const auto starts = plan.values<std::size_t>();
    return std::make_unique<Snapshot<D>>(
        device_, opener.open(manifest, starts[team_.rank()], starts[team_.rank() + 1]),
        snapshot_.get());
  }

  D device_;
  Path folder_;
  std::string model_;
  Team team_;
  bool has_opened_ = false;
  SharedBytes held_;  ///< On rank 0, the manifest that `snapshot_` follows.
  std::unique_ptr<Snapshot<D>> snapshot_;
};

}  // namespace topiccomment::detail
