#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <vector>

#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/distributed/gather_results.hpp"

namespace topiccomment {
namespace detail {

/// The rank that watches for repeats of an id, so that none needs to hold all ids.
inline std::size_t keeper_of(std::string_view id, const Team& team) {
  return checksum(id) % team.size();
}

/// Throws InputError, on every rank, if two ranks hold one id.
inline void require_ids_differ(const Team& team, const IndexContents& mine) {
  std::vector<MessageWriter> to_each(team.size());
  together(team, [&] {
    for (const IndexPart& part : mine.parts) {
      for (std::size_t row = 0; row < part.segment->rows(); ++row) {
        const std::string_view id = part.segment->id(row);
        to_each[keeper_of(id, team)].text(id);
      }
    }
  });
  std::vector<std::string_view> views;
  for (const MessageWriter& message : to_each) views.emplace_back(message.bytes);
  const std::vector<std::string> kept = all_to_all(team, views);
  together(team, [&] {
    std::unordered_set<std::string_view> seen;
    for (const std::string& bytes : kept) {
      for (MessageReader ids(bytes); !ids.done();) {
        const std::string_view id = ids.text();
        if (!seen.insert(id).second) require_new_id(false, {.id = std::string(id)});
      }
    }
  });
}

}  // namespace detail

/// An IndexWriter for a team: each rank writes its own comments, as one shard, to a folder that all
/// can reach. The result is an ordinary index, as if one process had added rank 0's comments, then
/// rank 1's, and so on. The older index stays whole until `finish`.
///
/// Every rank must make it and call `finish`; what those two throw, they throw on every rank. The
/// model must outlive the writer.
template <FloatDevice D>
class ShardWriter {
 public:
  /// `count` is how many comments this rank will add. It matters only if some have no id, and so
  /// get their position in the whole index. Throws as IndexWriter does, and ArgumentError if the
  /// ranks' models differ.
  ShardWriter(const Model<D>& model, const std::filesystem::path& folder, Team team,
              std::size_t count = 0)
      : team_(std::move(team)),
        folder_(folder),
        share_(detail::find_share(team_, count)),
        position_(share_.first),
        builder_(model, IndexMode::create, std::bind_front(detail::store_segment, folder)) {
    const std::string mine = detail::fingerprint(model);
    const std::vector<std::string> models = detail::gather_messages(team_, mine);
    for (std::size_t rank = 0; rank < models.size(); ++rank)
      detail::require(models[rank] == models[0], "rank ", rank, " has another model than rank 0");
    detail::together(team_, [&] {
      if (team_.leads()) lock_ = std::make_unique<detail::IndexFolderWriter>(folder, mine);
    });
    detail::together(team_, [&] {
      std::error_code missing;
      // Opening its parent makes NFS forget that the folder was absent a moment ago.
      const std::filesystem::directory_iterator parent(
          (std::filesystem::absolute(folder) / "..").lexically_normal(), missing);
      detail::require<FileError>(std::filesystem::is_directory(folder, missing), folder.string(),
                                 ": rank ", team_.rank(),
                                 " cannot find it; an index must be in a folder that ranks share");
    });
  }
  ShardWriter(const Model<D>&&, const std::filesystem::path&, Team, std::size_t = 0) = delete;

  /// Throws InputError for an id that this rank was given before, ArgumentError for a comment with
  /// no id past `count`, and FileError.
  void add(Comment comment) {
    require_open();
    detail::require(!comment.id.empty() || share_.holds(position_),
                    "a comment with no id needs the ShardWriter to know its rank's count");
    if (comment.id.empty()) comment.id = std::to_string(position_ + 1);
    builder_.add(std::move(comment));
    ++position_;
  }

  /// Returns the whole team's summary. Throws InputError for an id that two ranks were given, and
  /// FileError.
  IndexSummary finish() {
    require_open();
    finished_ = true;
    auto lock = std::move(lock_);
    detail::IndexContents mine;
    const auto shards = detail::gather_results(team_, [&](detail::MessageWriter& message) {
      message.value(builder_.finish(mine));
      for (const detail::IndexPart& part : mine.parts) message.text(part.segment->fingerprint());
    });
    detail::require_ids_differ(team_, mine);
    detail::together(team_, [&] {
      if (lock) commit(*lock, shards);
      lock.reset();  // before any rank returns, and perhaps writes again
    });
    IndexSummary total;
    for (const std::string& shard : shards) {
      const auto summary = detail::MessageReader(shard).value<IndexSummary>();
      total.comments += summary.comments;
      total.blanks += summary.blanks;
    }
    return total;
  }

 private:
  /// Opening a segment reads only its header, and proves that it has reached the folder.
  void commit(detail::IndexFolderWriter& writer, const std::vector<std::string>& shards) const {
    for (std::size_t shard = 0; shard < shards.size(); ++shard) {
      detail::MessageReader message(shards[shard]);
      message.value<IndexSummary>();
      while (!message.done()) {
        writer.contents.parts.push_back(
            {detail::open_segment(folder_, std::string(message.text())), {}, shard});
      }
    }
    writer.commit();
  }

  void require_open() const { detail::require(!finished_, "this ShardWriter has finished"); }

  Team team_;
  std::filesystem::path folder_;
  detail::Share share_;
  std::size_t position_;  ///< How many comments come before the next, in the whole index.
  std::unique_ptr<detail::IndexFolderWriter> lock_;  ///< On rank 0.
  detail::SegmentBuilder<D> builder_;
  bool finished_ = false;
};

}  // namespace topiccomment
