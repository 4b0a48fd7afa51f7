#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "topiccomment/index/index_folder.hpp"
#include "topiccomment/index/snapshot.hpp"

namespace topiccomment::detail {

/// The newest Snapshot, in memory or in a folder that any process may change. A search keeps the
/// one that it began with, so it never waits for an update or sees half of one.
template <Device D>
class LiveIndex {
 public:
  using Edit = std::function<void(IndexContents&, const FileStore&)>;

  LiveIndex(const D& device, IndexContents contents)
      : device_(device), snapshot_(std::make_shared<Snapshot<D>>(device, std::move(contents))) {}

  LiveIndex(const D& device, const StoredIndex& stored) : LiveIndex(device, stored.contents) {
    stored_ = stored;
    model_ = stored.model;
    follow_ = &LiveIndex::follow_folder;
    update_ = &LiveIndex::update_folder;
  }

  std::shared_ptr<const Snapshot<D>> now() {
    const std::lock_guard lock(mutex_);
    if (follow_ != nullptr) (this->*follow_)();
    return snapshot_;
  }

  /// Throws FileError if the folder has moved to another model.
  void require_writable() {
    if (const std::optional<StoredIndex> seen = stored()) seen->require_model(model_);
  }

  /// `edit` changes the contents. If it throws, nothing has changed.
  void update(const Edit& edit) {
    const std::lock_guard one_at_a_time(writing_);
    (this->*update_)(edit);
  }

 private:
  void update_folder(const Edit& edit) {
    IndexFolderWriter folder(*stored(), model_);
    edit(folder.contents, folder.store());
    folder.commit();
    let_go_of_deleted_files();
  }

  void update_memory(const Edit& edit) {
    IndexContents contents = now()->contents();
    edit(contents, keep_in_memory);
    for (PartList* list : contents.lists()) list->erase_removed(keep_in_memory);
    const std::lock_guard lock(mutex_);
    publish(std::move(contents));
  }

  std::optional<StoredIndex> stored() {
    const std::lock_guard lock(mutex_);
    if (follow_ != nullptr) (this->*follow_)();
    return stored_;
  }

  void let_go_of_deleted_files() {
    try {
      now();
    } catch (const FileError&) {
      return;  // the update has succeeded, so this is for the next search to report
    }
  }

  void follow_folder() {
    if (stored_->is_current()) return;
    StoredIndex newer(stored_->folder, Mapping::at_once, stored_->contents);
    if (newer.model == model_) {
      publish(newer.contents);
    } else {
      publish(snapshot_->contents(), newer.contents);
    }
    stored_ = std::move(newer);
  }

  void publish(IndexContents contents, std::optional<IndexContents> successor = {}) {
    snapshot_ = std::make_shared<Snapshot<D>>(device_, std::move(contents), snapshot_.get(),
                                              std::move(successor));
  }

  D device_;
  std::string model_;  ///< The fingerprint of the one that its queries come from.
  // The constructor chooses these, so a program that opens no folder compiles no code for one.
  void (LiveIndex::*follow_)() = nullptr;
  void (LiveIndex::*update_)(const Edit&) = &LiveIndex::update_memory;
  std::mutex writing_;
  std::mutex mutex_;  ///< For the two below.
  std::shared_ptr<const Snapshot<D>> snapshot_;
  std::optional<StoredIndex> stored_;
};

}  // namespace topiccomment::detail
