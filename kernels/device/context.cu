// The stream, memory, transfers, cuBLAS and graphs.

#include <algorithm>
#include <cstring>
#include <limits>

#include "context.cuh"

namespace topiccomment {
namespace detail::cuda {
namespace {

constexpr std::size_t staging_bytes = std::size_t{4} << 20;

void check_cublas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw DeviceError(join("cuBLAS could not ", action, ": ", cublasGetStatusString(status)));
}

int require_gpu() {
  int count = 0;  // left unwritten when there is no driver
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  cudaGetLastError();
  throw DeviceError(compose(
      status == cudaErrorInsufficientDriver ? "no NVIDIA driver, or one too old for this build"
                                            : "no usable NVIDIA GPU",
      " (", cudaGetErrorString(status), "); use the CPU (", Option{"Cpu"}, ")"));
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure its memory");
  return free;
}

int narrow(std::size_t size) {
  require<DeviceError>(size <= std::numeric_limits<int>::max(), "a side of ", size,
                       " is too long for cuBLAS");
  return static_cast<int>(size);
}

}  // namespace

void* Memory::allocate(std::size_t bytes) const {
  return gpu_ ? gpu_->allocate(bytes) : Gpu().allocate(bytes);
}

void Memory::release(void* pointer) const {
  gpu_ ? gpu_->release(pointer) : Gpu().release(pointer);
}

std::size_t bytes_to_keep() {
  const std::size_t free = free_bytes();
  return free - std::min(free, std::max(free / 8, std::size_t{256} << 20));
}

std::size_t bytes_for_a_part() { return free_bytes() / 2; }

Context::Context(std::size_t thread_count, const CudaTuning& chosen)
    : threads(thread_count), tuning(chosen) {
  require_gpu();
  gpu_ = std::make_shared<Gpu>();
  Architecture(gpu_->number()).require_support(tuning);
  cudaStream_t created = nullptr;
  check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "create a stream");
  stream_.reset(created);
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, staging_bytes), "pin host memory");
  staging_.reset(static_cast<std::byte*>(pinned));
}

Context::~Context() {
  const Gpu::Turn turn = take_turn();  // members would be destroyed after it
  cudaStreamSynchronize(stream());
  cublas_.reset();
  staging_.reset();
  stream_.reset();
}

void Context::synchronize() {
  require(!gpu_->is_recording(), "a replayed step cannot wait for the GPU");
  check(cudaStreamSynchronize(stream()), "finish its work");
  staged_ = 0;
}

/// Small uploads go through pinned memory, so that the host runs ahead and builds the next batch.
void Context::upload(void* to, std::span<const std::byte> from) {
  require(!gpu_->is_recording(),
          "a replayed step cannot upload: every replay would send the same values");
  if (from.empty()) return;
  const bool small = from.size() <= staging_bytes / 4;
  const std::byte* source = from.data();
  if (small) {
    if (staged_ + from.size() > staging_bytes) synchronize();
    source =
        static_cast<std::byte*>(std::memcpy(staging_.get() + staged_, from.data(), from.size()));
    staged_ += round_up(from.size(), alignment);
  }
  check(cudaMemcpyAsync(to, source, from.size(), cudaMemcpyHostToDevice, stream()),
        "copy to the GPU");
  if (!small) synchronize();
}

void Context::download(std::span<std::byte> to, const void* from) {
  if (!to.empty() && !gpu_->is_recording()) {
    check(cudaMemcpyAsync(to.data(), from, to.size(), cudaMemcpyDeviceToHost, stream()),
          "copy from the GPU");
  }
  synchronize();
}

/// Made on first use: search never needs it, and it is slow to start.
cublasHandle_t Context::cublas() {
  if (!cublas_) {
    // With a workspace of its own, cuBLAS allocates nothing while a graph is recorded.
    cublas_workspace_ = Buffer<std::byte, Memory>(std::size_t{32} << 20, memory());
    cublasHandle_t created = nullptr;
    check_cublas(cublasCreate(&created), "start");
    decltype(cublas_) handle(created);
    // Setting the stream resets the workspace, so it goes first.
    check_cublas(cublasSetStream(created, stream()), "take a stream");
    check_cublas(cublasSetWorkspace(created, cublas_workspace_.data(), cublas_workspace_.size()),
                 "take a workspace");
    cublas_ = std::move(handle);
  }
  return cublas_.get();
}

/// cuBLAS is column-major, so it sees each matrix transposed: ask it for right' . left'.
void Context::multiply(const MatrixProduct<float>& product) {
  if (product.result.size() == 0) return;
  const float one = 1;
  const float keep = product.accumulate ? 1 : 0;
  const auto operation = [](bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const auto stride = [](std::size_t cols) { return std::max(1, narrow(cols)); };
  check_cublas(
      cublasSgemm(cublas(), operation(product.transpose_right), operation(product.transpose_left),
                  narrow(product.result.cols), narrow(product.result.rows),
                  narrow(product.transpose_left ? product.left.rows : product.left.cols), &one,
                  product.right.data, stride(product.right.cols), product.left.data,
                  stride(product.left.cols), &keep, product.result.data,
                  stride(product.result.cols)),
      "multiply");
}

std::shared_ptr<CUgraphExec_st> Context::record(const std::function<void()>& step) {
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal),
        "start recording a step");
  gpu_->begin_recording();
  std::exception_ptr failure;
  try {
    step();
  } catch (...) {
    failure = std::current_exception();  // the stream must leave capture first
  }
  cudaGraph_t recorded = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream(), &recorded);
  gpu_->end_recording();
  const Owned<cudaGraph_t, cudaGraphDestroy> graph(recorded);
  if (status == cudaErrorStreamCaptureInvalidated) {
    cudaGetLastError();
    return nullptr;
  }
  if (failure) std::rethrow_exception(failure);
  check(status, "record a step");

  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, recorded, 0), "prepare a recorded step");
  return {ready, cudaGraphExecDestroy};
}

}  // namespace detail::cuda

Cuda::Cuda(std::size_t host_threads, const CudaTuning& tuning)
    : context_(std::make_shared<detail::cuda::Context>(host_threads, tuning)) {}

bool Cuda::supports(const CudaTuning& tuning) const {
  const auto turn = context_->take_turn();
  return context_->supports(tuning);
}

Cuda Cuda::with_tuning(const CudaTuning& tuning) const {
  const auto turn = context_->take_turn();
  return Cuda(context_->threads.threads(), tuning);
}

void Cuda::Replay::operator()(const std::function<void()>& step) {
  const auto turn = context_->take_turn();
  if (warm_ && !graph_) graph_ = context_->record(step);
  // Code that takes no turns here, such as another device's, can invalidate a recording by waiting
  // for the whole GPU. Then the step runs as it is, and the next call records it.
  if (!graph_) {
    step();
    warm_ = true;
    return;
  }
  detail::cuda::check(cudaGraphLaunch(graph_.get(), context_->stream()), "replay a step");
}

detail::ThreadPool& Cuda::host_threads() const { return context_->threads; }

Cuda::Memory Cuda::memory() const { return context_->memory(); }

void Cuda::with_stream(const std::function<void(cudaStream_t)>& queue_work) const {
  const auto turn = context_->take_turn();
  queue_work(context_->stream());
}

void Cuda::choose_gpu(std::size_t number) {
  const auto count = static_cast<std::size_t>(detail::cuda::require_gpu());
  detail::cuda::check(cudaSetDevice(static_cast<int>(number % count)), "choose a GPU");
}

void Cuda::synchronize() const {
  const auto turn = context_->take_turn();
  context_->synchronize();
}

void Cuda::upload_bytes(void* to, std::span<const std::byte> from) const {
  const auto turn = context_->take_turn();
  context_->upload(to, from);
}

void Cuda::download_bytes(std::span<std::byte> to, const void* from) const {
  const auto turn = context_->take_turn();
  context_->download(to, from);
}

void Cuda::zero_bytes(std::span<std::byte> values) const {
  if (values.empty()) return;
  const auto turn = context_->take_turn();
  detail::cuda::check(cudaMemsetAsync(values.data(), 0, values.size(), context_->stream()),
                      "clear memory");
}

}  // namespace topiccomment
