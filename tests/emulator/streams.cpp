// Stands in for the runtime's streams and graphs. It is as unkind as hardware may be: work runs
// only when the host waits for it, and one illegal call during a capture spoils the whole of it.

#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "internal.hpp"

using Work = std::vector<std::function<void()>>;

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
struct CUgraph_st {
  Work work;
};
struct CUgraphExec_st {
  Work work;
};
struct CUstream_st {
  struct Capture {
    std::thread::id thread = std::this_thread::get_id();
    Work work{};
    bool invalidated = false;
  };

  int gpu = emulator::current_gpu;
  Work queued;
  std::optional<Capture> capture;
};
// NOLINTEND(readability-identifier-naming)

namespace emulator {
namespace {

std::set<cudaStream_t> streams;

void drain(cudaStream_t stream) {
  if (stream->queued.empty()) return;
  with_device_memory([&] {
    for (const auto& work : std::exchange(stream->queued, {})) {
      if (fault.empty()) work();
    }
  });
}

/// Invalidates the stream's capture, and returns whether it has one.
bool invalidate(cudaStream_t stream) {
  if (stream->capture) stream->capture->invalidated = true;
  return stream->capture.has_value();
}

}  // namespace

std::optional<int> gpu_of(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  return streams.contains(stream) ? std::optional(stream->gpu) : std::nullopt;
}

bool is_capturing(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  return streams.contains(stream) && stream->capture;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  const std::lock_guard lock(mutex);
  if (!streams.contains(stream)) return cudaErrorInvalidValue;
  if (stream->capture && stream->capture->invalidated) return cudaErrorStreamCaptureInvalidated;
  (stream->capture ? stream->capture->work : stream->queued).push_back(std::move(work));
  return cudaSuccess;
}

bool breaks_own_capture() {
  const std::lock_guard lock(mutex);
  bool broken = false;
  for (cudaStream_t stream : streams) {
    if (stream->capture && stream->capture->thread == std::this_thread::get_id())
      broken = invalidate(stream);
  }
  return broken;
}

void wait_for_gpu(int gpu) {
  const std::lock_guard lock(mutex);
  ++counts.device_waits;
  for (cudaStream_t stream : streams) {
    if (stream->gpu != gpu) continue;
    invalidate(stream);
    drain(stream);
  }
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const std::lock_guard lock(mutex);
  *stream = *streams.insert(new CUstream_st).first;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  if (streams.erase(stream) == 0) return cudaErrorInvalidValue;
  drain(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  if (!streams.contains(stream)) return cudaErrorInvalidValue;
  if (breaks_own_capture() || invalidate(stream)) return cudaErrorStreamCaptureUnsupported;
  ++counts.synchronizations;
  drain(stream);
  return fault.empty() ? cudaSuccess : cudaErrorLaunchFailure;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  const std::lock_guard lock(mutex);
  if (!streams.contains(stream) || invalidate(stream)) return cudaErrorInvalidValue;
  stream->capture = CUstream_st::Capture();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const std::lock_guard lock(mutex);
  if (!is_capturing(stream)) return cudaErrorInvalidValue;
  if (stream->capture->thread != std::this_thread::get_id())
    return cudaErrorStreamCaptureWrongThread;
  const CUstream_st::Capture capture = *std::exchange(stream->capture, std::nullopt);
  *graph = capture.invalidated ? nullptr : new CUgraph_st{capture.work};
  return capture.invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *ready = new CUgraphExec_st{graph->work};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  if (gpu_of(stream) != current_gpu) return cudaErrorInvalidResourceHandle;
  if (invalidate(stream)) return cudaErrorStreamCaptureUnsupported;
  ++counts.graph_launches;
  for (const auto& work : ready->work) {
    if (const cudaError_t status = enqueue(stream, work); status != cudaSuccess) return status;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  delete ready;
  return cudaSuccess;
}
