#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "topiccomment/autograd/variable.hpp"
#include "topiccomment/core/arena.hpp"
#include "topiccomment/core/device.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/distributed/collectives.hpp"

namespace topiccomment {

enum class Mode {
  training,   ///< Record backward passes; use dropout and the batch's own statistics.
  inference,  ///< Record nothing and change no parameter.
};

/// One operation's random numbers: a function of (seed, step, operation, example, element).
struct Noise {
  const Random* step;  ///< In device memory, so that a replayed step draws afresh.
  std::uint64_t operation;
  std::size_t first_example;  ///< Where this rank's rows start in the whole batch.

  TOPICCOMMENT_HOST_DEVICE Random at(std::size_t example, std::size_t element) const {
    return step->at(operation).at(first_example + example).at(element);
  }
};

/// An input of an operation. A Variable is owed a gradient, and a plain view is not.
template <std::floating_point T>
struct Operand {
  Operand(Variable<T> x) : value(x.value), lacks_gradient(x.gradient.size() != x.value.size()) {}
  Operand(MatrixView<T> view) : value(view) {}
  Operand(MatrixView<const T> view) : value(view) {}

  MatrixView<const T> value;
  bool lacks_gradient = false;
};

namespace detail {

/// One operation, as to_dot draws it.
template <std::floating_point T>
struct TapeNode {
  const char* name;
  std::span<const Operand<T>> inputs;
  MatrixView<T> result;
};

template <std::floating_point T>
struct SetToOne {
  T* values;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const { values[i] = 1; }
};

}  // namespace detail

/// Reverse-mode differentiation. Each operation computes its result at once and records a closure
/// that passes the gradient back; `backward` calls those closures, last first.
///
/// All memory comes from arenas, so a step that has run once allocates nothing. A tape belongs to
/// one thread at a time.
template <Device D>
class Tape {
 public:
  using T = Scalar<D>;

  /// With a team, each rank's variables hold its own run of the batch's rows. An operation sees
  /// only those, unless its name says otherwise, as mean_over_ranks does.
  explicit Tape(D device, Mode mode = Mode::training, Team team = {})
      : device_(std::move(device)),
        mode_(mode),
        team_(std::move(team)),
        values_(detail::memory_of(device_)),
        step_random_(device_) {}
  Tape(const Tape&) = delete;  // recorded closures point into it
  Tape& operator=(const Tape&) = delete;
  ~Tape() { ++*rewinds_; }

  const D& device() const { return device_; }
  const Team& team() const { return team_; }
  bool training() const { return mode_ == Mode::training; }

  /// Uninitialised working space.
  MatrixView<T> matrix(Shape shape) {
    return {values_.template allocate<T>(shape.rows * shape.cols), shape.rows, shape.cols};
  }

  /// An operation's result: an uninitialised value and, in training, a gradient of zeros.
  Variable<T> variable(Shape shape) {
    Variable<T> result{matrix(shape), training() ? matrix(shape) : MatrixView<T>{}};
    device_.zero(result.gradient.elements());
    return result;
  }

  Variable<T> zeros(Shape shape) {
    const Variable<T> result = variable(shape);
    device_.zero(result.value.elements());
    return result;
  }

  /// Uninitialised working space on the host.
  template <Plain U>
  std::span<U> host_array(std::size_t count) {
    return {closures_.allocate<U>(count), count};
  }

  /// A copy on the device. A step that uploads cannot be replayed.
  template <Plain U, std::size_t N>
  std::remove_const_t<U>* upload(std::span<U, N> host) {
    auto* copy = values_.template allocate<std::remove_const_t<U>>(host.size());
    device_.upload(copy, host);
    return copy;
  }

  /// A copy of a host matrix.
  Variable<T> input(MatrixView<const T> host) {
    const Variable<T> result = variable(host.shape());
    device_.upload(result.value.data, host.elements());
    describe("input", {}, result);
    return result;
  }

  /// Names an operation for to_dot; `name` must outlive the tape, as a literal does. In training,
  /// throws ArgumentError if an input has no gradient for the backward pass to add to.
  [[gnu::noinline]] void describe(const char* name, std::initializer_list<Operand<T>> inputs,
                                  Variable<T> result) {
    if (!training()) return;
    for (const Operand<T>& input : inputs) {
      detail::require(!input.lacks_gradient, name, ": its ", input.value.shape(),
                      " input has no gradient; use a dense parameter, or copy it with Tape::input");
    }
    const std::span<Operand<T>> kept = host_array<Operand<T>>(inputs.size());
    std::uninitialized_copy(inputs.begin(), inputs.end(), kept.begin());
    nodes_.push_back({name, kept, result.value});
  }

  /// Keeps `pass` for `backward`, which calls it with the device. It must capture variables,
  /// numbers and pointers by value: the operation has returned by then, and nothing on the tape is
  /// ever destroyed.
  template <std::move_constructible Pass>
  void record(const Pass& pass) {
    static_assert(std::invocable<const Pass&, const D&>,
                  "Tape::record: write the backward pass as [=](const D& device) { ... }, and not "
                  "mutable");
    static_assert(Plain<Pass>,
                  "Tape::record: the backward pass captures something that owns memory, such as a "
                  "vector; capture the result of Tape::upload or Tape::host_array instead");
    // Compilers give a closure with a reference in it no standard layout.
    static_assert(!Plain<Pass> || std::is_standard_layout_v<Pass>,
                  "Tape::record: the backward pass captures a reference, which may dangle by the "
                  "time it runs; capture with [=], and only types of standard layout");
    if constexpr (std::invocable<const Pass&, const D&> && Plain<Pass>) {
      if (!training()) return;
      keep({new (closures_.allocate<Pass>(1)) Pass(pass), [](const void* closure, const D& device) {
              (*static_cast<const Pass*>(closure))(device);
            }});
    }
  }

  /// Adds d loss / d x to the gradient of every x that led to the 1 x 1 `loss`, and forgets the
  /// recorded passes. Throws ArgumentError for another shape or an inference tape.
  void backward(Variable<T> loss) {
    detail::require(training(), "backward: an inference tape records nothing");
    detail::require(loss.value.size() == 1, "backward: the loss is ", loss.shape(),
                    ", not 1 x 1; take its mean first");
    detail::require(loss.gradient.size() == 1, "backward: the loss comes from an inference tape");
    device_.for_each(1, detail::SetToOne<T>{loss.gradient.data});
    for (; !passes_.empty(); passes_.pop_back())
      passes_.back().call(passes_.back().closure, device_);
  }

  /// Frees every variable at once, and keeps the memory for the next step.
  void rewind() {
    values_.rewind();
    closures_.rewind();
    passes_.clear();
    nodes_.clear();
    ++*rewinds_;
    noise_sources_ = 0;
  }

  /// `rewind` for steps that differ in size. It may allocate, until it has met the largest.
  void reset() {
    values_.merge();
    closures_.merge();
    rewind();
  }

  /// Chooses the noise of the operations that follow. Call it before each training step.
  void set_step(std::uint64_t seed, std::uint64_t step) {
    step_random_.set(detail::stream(seed, detail::Stream::noise).at(step));
  }

  /// A source for `rows` examples, which no other operation of this step shares. Ranks exchange
  /// their `rows`, so that an example gets the noise that it would in one process.
  Noise noise(std::size_t rows) {
    return {step_random_.pointer(), noise_sources_++, detail::find_share(team_, rows).first};
  }

  /// It expires with the tape's present variables.
  detail::TapeLease lease() const { return {rewinds_, *rewinds_}; }

  /// What has been described since the last rewind.
  std::span<const detail::TapeNode<T>> nodes() const { return nodes_; }

 private:
  struct Recorded {
    const void* closure;
    void (*call)(const void*, const D&);
  };

  /// One copy serves every operation.
  [[gnu::noinline]] void keep(Recorded pass) { passes_.push_back(pass); }

  D device_;
  Mode mode_;
  Team team_;
  detail::Arena<typename D::Memory> values_;
  detail::Arena<detail::HostMemory> closures_;
  std::vector<Recorded> passes_;
  std::vector<detail::TapeNode<T>> nodes_;
  DeviceValue<Random, D> step_random_;
  std::uint64_t noise_sources_ = 0;
  std::shared_ptr<std::size_t> rewinds_ = std::make_shared<std::size_t>(0);
};

}  // namespace topiccomment
