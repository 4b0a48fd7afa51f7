#include "checkpoints.hpp"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "messages.hpp"
#include "topiccomment/io/checkpoint_file.hpp"
#include "topiccomment/io/output_file.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;

std::atomic<bool> interrupted = false;

void note_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  // mpirun passes SIGUSR1 on and waits, where the other two make it kill its ranks.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

}  // namespace

CheckpointFile::CheckpointFile(const Arguments& arguments, Terminal& terminal)
    : terminal_(terminal),
      writes_(arguments.team.leads()),
      path_(arguments.output + ".checkpoint"),
      every_seconds_(arguments.train.checkpoints.every_seconds) {
  if (writes_) tc::remove_partial_copies(path_);
  if (arguments.resume) {
    resumed_ = tc::load_checkpoint(path_);
    terminal.note(join("resuming at step ", resumed_->step, " of ", resumed_->steps));
    return;
  }
  if (!writes_ || !std::filesystem::exists(path_)) return;
  const std::string aside = path_ + ".old";
  for (const std::string& path : {path_, aside})
    tc::require_replaceable(path, tc::checkpoint_signature);
  std::filesystem::rename(path_, aside);
  terminal.warning("starting anew, since --resume is not given; the checkpoint is now " + aside);
}

tc::Checkpointing CheckpointFile::options() const {
  return {every_seconds_, resumed_ ? &*resumed_ : nullptr};
}

tc::Callbacks CheckpointFile::callbacks() {
  note_interrupts();
  tc::Callbacks callbacks = terminal_.callbacks();
  callbacks.on_progress = [this](const tc::Progress& progress) {
    terminal_.progress(progress);
    return !interrupted;
  };
  if (!writes_) return callbacks;
  callbacks.on_checkpoint = [this](const tc::Checkpoint& checkpoint) {
    try {
      tc::save_checkpoint(checkpoint, path_);
    } catch (const tc::FileError& error) {  // no reason to give up the run itself
      terminal_.warning(std::string("no checkpoint was kept: ") + error.what());
    }
  };
  return callbacks;
}

std::string CheckpointFile::advice() const {
  if (!std::filesystem::exists(path_)) return "";
  return "; the same command with --resume goes on from " + path_;
}

void CheckpointFile::remove() const {
  std::error_code error;  // the run has succeeded all the same
  std::filesystem::remove(path_, error);
  if (error) terminal_.warning(join(path_, ": cannot remove: ", error.message()));
}

}  // namespace cli
