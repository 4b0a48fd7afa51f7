// Runs each thread of a block as a fiber, which yields at barriers and warp operations.

#include <algorithm>
#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "internal.hpp"

namespace topiccomment::detail::cuda {
/// What `extern __shared__` refers to.
alignas(128) unsigned char shared_memory[std::size_t{48} * 1024 + emulator::guard_bytes];
}  // namespace topiccomment::detail::cuda

namespace emulator {
namespace {

// Boost's bare switch: its fiber class would unwind a stuck thread with an exception, which ASan
// cannot follow across stacks.
using boost::context::detail::fcontext_t;
using boost::context::detail::transfer_t;

constexpr unsigned warp_size = 32;
constexpr std::size_t stack_bytes = std::size_t{64} << 10;

enum class State { ready, at_warp, at_block, done };

struct Stack {
  const void* bottom = nullptr;
  std::size_t bytes = 0;
};

struct Fiber {
  fcontext_t context = nullptr;
  State state = State::done;
  int line = 0;
  unsigned exchanges = 0;
  AsyncCopies copies;
};

std::array<Fiber, 1024> fibers;
/// Two for each warp, so that a lane may offer its next values while others still read the last.
std::array<std::array<WarpRegisters, 2>, 1024 / warp_size> offers;
alignas(64) std::array<std::array<char, stack_bytes + 64>, 1024> stacks;  // staggered in the cache
fcontext_t scheduler = nullptr;
Stack scheduler_stack;
const std::function<void()>* kernel = nullptr;

void leaving_for([[maybe_unused]] void** saved, [[maybe_unused]] Stack stack) {
#ifdef EMULATOR_ASAN
  __sanitizer_start_switch_fiber(saved, stack.bottom, stack.bytes);
#endif
}

/// Returns the stack that was left.
Stack arrived([[maybe_unused]] void* saved) {
  Stack left;
#ifdef EMULATOR_ASAN
  __sanitizer_finish_switch_fiber(saved, &left.bottom, &left.bytes);
#endif
  return left;
}

void yield(State state, int line) {
  fibers[threadIdx.x].state = state;
  fibers[threadIdx.x].line = line;
  void* saved = nullptr;
  leaving_for(&saved, scheduler_stack);
  scheduler = boost::context::detail::jump_fcontext(scheduler, nullptr).fctx;
  scheduler_stack = arrived(saved);
}

/// A fiber lives on, and runs one thread of every block.
void fiber_main(transfer_t from) {
  scheduler = from.fctx;
  scheduler_stack = arrived(nullptr);
  while (true) {
    (*kernel)();
    yield(State::done, 0);
  }
}

void resume(unsigned thread) {
  threadIdx = {thread, 0, 0};
  void* saved = nullptr;
  leaving_for(&saved, {stacks[thread].data(), stack_bytes});
  fibers[thread].context =
      boost::context::detail::jump_fcontext(fibers[thread].context, nullptr).fctx;
  arrived(saved);
}

void start(unsigned thread) {
  Fiber& fiber = fibers[thread];
  if (fiber.context == nullptr || fiber.state != State::done) {  // new, or stuck since a fault
    allow(stacks[thread].data(), stack_bytes);
    fiber.context = boost::context::detail::make_fcontext(&stacks[thread][stack_bytes], stack_bytes,
                                                          fiber_main);
  }
  fiber.state = State::ready;
  fiber.exchanges = 0;
  fiber.copies.pending.clear();
}

std::vector<unsigned> in_order(unsigned count) {
  static std::mt19937 random(1);  // seeded, so that a failure repeats
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0U);
  if (settings.order == Order::reverse) std::reverse(order.begin(), order.end());
  if (settings.order == Order::random) std::shuffle(order.begin(), order.end(), random);
  return order;
}

/// Whether threads [first, first + count) have all stopped at the same place.
bool together(unsigned first, unsigned count) {
  return std::all_of(&fibers[first], &fibers[first] + count, [&](const Fiber& fiber) {
    return fiber.state == fibers[first].state && fiber.line == fibers[first].line;
  });
}

/// Runs a warp up to its next block barrier, or to its end.
void run_warp(unsigned first, const std::vector<unsigned>& lanes) {
  do {
    for (const unsigned lane : lanes) resume(first + lane);
    if (together(first, warp_size)) continue;
    const bool any_at_warp =
        std::any_of(&fibers[first], &fibers[first] + warp_size,
                    [](const Fiber& fiber) { return fiber.state == State::at_warp; });
    if (any_at_warp) kernel_fault("a lane is absent from a warp operation");
  } while (fibers[first].state == State::at_warp && fault.empty());
}

void run_block() {
  for (unsigned thread = 0; thread < blockDim.x; ++thread) start(thread);
  const std::vector<unsigned> lanes = in_order(warp_size);
  const std::vector<unsigned> warps = in_order(blockDim.x / warp_size);
  do {
    for (const unsigned warp : warps) run_warp(warp * warp_size, lanes);
    if (!together(0, blockDim.x)) kernel_fault("a thread is absent from a barrier");
  } while (fibers[0].state == State::at_block && fault.empty());
}

}  // namespace

void kernel_fault(const char* cause) {
  if (fault.empty()) fault = cause;
}

void meet_block(int line) { yield(State::at_block, line); }

void meet_warp(unsigned mask, int line) {
  if (mask != ~0U) kernel_fault("only whole-warp masks are emulated");
  yield(State::at_warp, line);
}

const WarpRegisters& share_with_warp(unsigned mask, const Registers& own, int line) {
  WarpRegisters& all = offers[threadIdx.x / warp_size][fibers[threadIdx.x].exchanges++ % 2];
  all[threadIdx.x % warp_size] = own;
  meet_warp(mask, line);
  return all;
}

std::uint32_t exchange(unsigned mask, std::uint32_t value, unsigned source_lane, int line) {
  return share_with_warp(mask, {value}, line)[source_lane][0];
}

AsyncCopies& own_async_copies() { return fibers[threadIdx.x].copies; }

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  using topiccomment::detail::cuda::shared_memory;
  const std::size_t used = config.dynamicSmemBytes;
  kernel = &thread;
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  allow(shared_memory, sizeof shared_memory);
  std::memset(shared_memory + used, poison, guard_bytes);
  forbid(shared_memory + used, sizeof shared_memory - used);
  for (const unsigned block : in_order(gridDim.x * gridDim.y)) {
    if (!fault.empty()) break;
    blockIdx = {block % gridDim.x, block / gridDim.x, 0};
    std::memset(shared_memory, poison, used);
    run_block();
  }
  check_guard(shared_memory + used);
}

}  // namespace emulator
